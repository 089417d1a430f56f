//go:build !linux

package store

import "time"

func limitResending(uintptr, time.Duration) {}

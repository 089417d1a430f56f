//go:build !linux

package warehouse

func mayHaveLinks(string) bool { return true }

// Package panics lets a fault in one piece of work fail that work, and not the server.
package panics

import (
	"fmt"
	"runtime/debug"
)

// AsError puts a panic and its stack into err. It must itself be the deferred call.
func AsError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}

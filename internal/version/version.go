// Package version names the build.
package version

import "runtime/debug"

// release is set by the linker, where the build may have no checkout to look at.
var release string

// String returns the release, or else what the Go tools recorded of the checkout.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

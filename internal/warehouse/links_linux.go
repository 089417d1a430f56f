package warehouse

import "golang.org/x/sys/unix"

// mayHaveLinks asks the kernel about all parts of a path at once. It is true if the kernel cannot say.
func mayHaveLinks(path string) bool {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err == nil {
		err = unix.Close(fd)
	}
	return unlessMissing(err) != nil
}

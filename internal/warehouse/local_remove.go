package warehouse

import (
	"errors"
	"os"
)

const (
	// parallelRemovals may exceed the processors, as a removal mostly waits for the disk.
	parallelRemovals = 8
	// removalPage is how many names are held at a time.
	removalPage = 4096
)

// removeTree is os.RemoveAll, on several entries of a directory at a time.
func removeTree(path string) error {
	if root := openUnlessLink(path); root != nil {
		for removePage(root) {
		}
		_ = root.Close() // It was only read.
	}
	return os.RemoveAll(path) // It takes what is left, and reports what cannot go.
}

// openUnlessLink returns nil unless a directory is at path itself. A link put there later does not affect the result.
func openUnlessLink(path string) *os.Root {
	here, err := os.Lstat(path)
	if err != nil || !here.IsDir() {
		return nil
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil
	}
	if opened, err := root.Stat("."); err != nil || !os.SameFile(here, opened) {
		_ = root.Close()
		return nil
	}
	return root
}

// removePage reports whether it has removed a full page, so that there may be more.
func removePage(root *os.Root) bool {
	dir, err := root.Open(".")
	if err != nil {
		return false
	}
	names, err := dir.Readdirnames(removalPage)
	if errors.Join(err, dir.Close()) != nil {
		return false
	}
	err = Concurrently(len(names), parallelRemovals, func(i int) error { return root.RemoveAll(names[i]) })
	return err == nil && len(names) == removalPage
}

package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// isDir reports whether there is a directory at a path, and no link to one.
func isDir(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.IsDir()
}

// removeAll is os.RemoveAll, also for directories that were made read-only, as Go's module cache is.
func removeAll(file string) error {
	if os.RemoveAll(file) == nil {
		return nil
	}
	// What cannot be opened up fails again below.
	_ = filepath.WalkDir(file, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(file)
}

// copyFile makes a new file with the content and the permissions of another.
func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// sameFile reports whether two files or links are the same to git. One that cannot be read is like no other.
func sameFile(a, b string) bool {
	digestA, errA := digestFile(a)
	digestB, errB := digestFile(b)
	return errors.Join(errA, errB) == nil && digestA == digestB
}

// digestFile identifies a link by its target, and a file by its content and whether its owner may run it.
func digestFile(file string) (string, error) {
	info, err := os.Lstat(file)
	if err != nil {
		return "", err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(file)
		return "link " + target, err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file", file)
	}
	content, err := digestContent(file)
	return fmt.Sprintf("file %o %s", info.Mode()&0o100, content), err
}

func digestContent(file string) (string, error) {
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

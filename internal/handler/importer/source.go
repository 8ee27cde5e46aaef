package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// readBundle lists a bundle or one of its archives, and reads the files that matter.
func (im *importRun) readBundle(dir, archive string, files record.Files, size *int) error {
	entries, err := fs.ReadDir(im.source, path.Join(dir, archive))
	err = sourceError(im.source, path.Join(dir, archive), err)
	for _, entry := range entries {
		name := path.Join(archive, entry.Name())
		switch _, _, isArchive := record.CutIteration(name); {
		case isArchive && archive == "":
			err = im.readBundle(dir, name, files, size)
		case intake.HarnessReads(name):
			files[name], err = readSource(im.source, path.Join(dir, name))
		default:
			files[name] = nil
		}
		if *size += len(files[name]); err == nil && (*size > maxImportBytes || len(files) > maxImportFiles) {
			err = fmt.Errorf("it has more than %d files or %d MiB", maxImportFiles, maxImportBytes>>20)
		}
		if err != nil {
			break
		}
	}
	return err
}

func readSource(source fs.FS, name string) ([]byte, error) {
	// Opening a pipe would wait for ever.
	info, err := fs.Stat(source, name)
	if err != nil {
		return nil, sourceError(source, name, err)
	}
	if !info.Mode().IsRegular() || info.Size() > record.MaxSize {
		return nil, sourceError(
			source,
			name,
			fmt.Errorf("it is not a regular file of at most %d MiB", record.MaxSize>>20),
		)
	}
	data, err := fs.ReadFile(source, name)
	return data, sourceError(source, name, err)
}

// sourceError gives the cause of an error, if any, without its system call. A
// broken link is not an absent file.
func sourceError(source fs.FS, name string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	_, follow := fs.Stat(source, name)
	if _, notLink := fs.ReadLink(source, name); notLink == nil && follow != nil {
		err = errors.New("it is a link that is broken, absolute or leads out of the instance")
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}

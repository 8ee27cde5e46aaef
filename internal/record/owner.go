package record

import (
	"path"
	"strings"
)

// IsAnyRecord reports whether file is where some loop, started or not, keeps a record.
func IsAnyRecord(root, file string) bool {
	for dir := path.Dir(file); strings.HasPrefix(dir, root+"/"); dir = path.Dir(dir) {
		if IsRecordFile(file[len(dir)+1:]) {
			if _, ok := LoopAt(root, dir+"/"+FileGraphState); ok {
				return true
			}
		}
	}
	return false
}

package fileservice

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/files/vfs"
)

// Stamp identifies a file by its inode, size and time. It is the same on all machines that mount the file, and differs
// for a copy. It is empty if there is no such file.
func Stamp(path string) string {
	stat, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return stampOf(stat)
}

func stampOf(stat fs.FileInfo) string {
	sys, ok := stat.Sys().(*syscall.Stat_t)
	if !ok {
		return ""
	}
	return fmt.Sprint(sys.Ino, stat.Size(), stat.ModTime().UnixNano())
}

// Sees reports whether this process has, at path, the file of that stamp.
func Sees(path, stamp string) bool { return stamp != "" && Stamp(path) == stamp }

func fileOf(info vfs.Info) *protocol.File {
	return &protocol.File{Path: []byte(info.Path), Size: info.Size, Version: info.Version}
}

func infoOf(file *protocol.File) vfs.Info {
	return vfs.Info{Path: string(file.GetPath()), Size: file.GetSize(), Version: file.GetVersion()}
}

package vfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// Local is this machine's file system.
type Local struct{}

// Stat follows symbolic links.
func (Local) Stat(_ context.Context, path string) (Info, error) {
	stat, err := os.Stat(path)
	if errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG) {
		err = &fs.PathError{Op: "stat", Path: path, Err: fs.ErrNotExist}
	}
	if err != nil {
		return Info{}, err
	}
	if !stat.IsDir() && !stat.Mode().IsRegular() {
		return Info{}, fmt.Errorf("%s is a pipe or a device, which tasks cannot read twice; copy it to a file first", path)
	}
	return describe(path, stat), nil
}

// List leaves out pipes, sockets and devices. It keeps broken links, so that reading one fails.
func (Local) List(_ context.Context, dir string) ([]Info, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	infos := make([]Info, 0, len(entries))
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		link := entry.Type()&fs.ModeSymlink != 0
		stat, err := os.Stat(path)
		switch {
		case err != nil && link:
			infos = append(infos, Info{Path: path, Size: 1, Link: true})
		case errors.Is(err, fs.ErrNotExist): // removed since ReadDir
		case err != nil:
			return nil, err
		case stat.IsDir() || stat.Mode().IsRegular():
			info := describe(path, stat)
			info.Link = link
			infos = append(infos, info)
		}
	}
	return infos, nil
}

// Open accepts a file that has grown, as a log does.
func (Local) Open(_ context.Context, file Info) (File, error) {
	// The flag means nothing to a regular file. It spares the four system calls with which os would set and clear it.
	f, err := os.OpenFile(file.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	stat, err := f.Stat()
	if err == nil && (stat.Size() < file.Size ||
		describe(file.Path, stat).Version != file.Version && sameHost(file.Version)) {
		err = ChangedError(file.Path)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func describe(path string, stat fs.FileInfo) Info {
	info := Info{Path: path, Size: stat.Size(), Dir: stat.IsDir(), Modified: stat.ModTime().UnixNano()}
	if sys, ok := stat.Sys().(*syscall.Stat_t); ok {
		info.Version = host() + strconv.FormatUint(sys.Ino, 36)
	}
	return info
}

// host prefixes versions, because each machine of a cluster may hold its own copy of a file.
var host = sync.OnceValue(func() string {
	name, _ := os.Hostname()
	return name + "/"
})

func sameHost(version string) bool { return strings.HasPrefix(version, host()) }

// Package archive makes the export data that package stdlib embeds, from the Go toolchain on PATH.
package archive

import (
	"archive/zip"
	"bytes"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
)

// Make returns the archive for linux/amd64.
func Make() ([]byte, error) {
	list := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}", "std")
	list.Env = append(os.Environ(), "GOOS=linux", "GOARCH=amd64")
	list.Stderr = os.Stderr
	listing, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for line := range strings.Lines(string(listing)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !isPublic(path) || file == "" {
			continue
		}
		if err := add(archive, path, file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	err = archive.Close()
	return out.Bytes(), err
}

func isPublic(path string) bool {
	parts := strings.Split(path, "/")
	return !slices.Contains(parts, "internal") && parts[0] != "vendor" && path != "unsafe" && path != "runtime/cgo"
}

func add(archive *zip.Writer, path, file string) error {
	object, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	section, err := gcexportdata.NewReader(bytes.NewReader(object)) //nolint:staticcheck // Go 1.26 wraps export data in an archive
	if err != nil {
		return err
	}
	pkg, err := gcexportdata.Read(section, token.NewFileSet(), map[string]*types.Package{}, path)
	if err != nil {
		return err
	}
	var data bytes.Buffer
	if err := gcexportdata.Write(&data, nil, pkg); err != nil { // without a file set, no positions are written
		return err
	}
	mentioned, err := mentions(data.Bytes(), path)
	if err != nil {
		return err
	}
	entry, err := archive.CreateHeader(&zip.FileHeader{
		Name: path, Method: zip.Deflate, Comment: strings.Join(mentioned, " "),
	})
	if err != nil {
		return err
	}
	_, err = entry.Write(data.Bytes())
	return err
}

// mentions lists the other public packages that decoding data touches.
func mentions(data []byte, path string) ([]string, error) {
	touched := map[string]*types.Package{}
	if _, err := gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), touched, path); err != nil {
		return nil, err
	}
	var paths []string
	for other := range touched {
		if other != path && isPublic(other) {
			paths = append(paths, other)
		}
	}
	slices.Sort(paths)
	return paths, nil
}

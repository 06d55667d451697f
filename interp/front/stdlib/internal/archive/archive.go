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

// OtherPlatforms each get an entry for package syscall, named like "syscall@darwin/arm64". Its constants and types
// differ from those of linux/amd64, and lowering writes constants out by value.
var OtherPlatforms = []string{"linux/arm64", "darwin/amd64", "darwin/arm64"}

// Make returns the archive: all public packages for linux/amd64, and package syscall for each of platforms.
func Make(platforms []string) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	if err := addAll(archive, "std", "linux/amd64", ""); err != nil {
		return nil, err
	}
	for _, platform := range platforms {
		if err := addAll(archive, "syscall", platform, "@"+platform); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

// addAll adds the public packages that match a pattern, under their paths and the suffix.
func addAll(archive *zip.Writer, pattern, platform, suffix string) error {
	system, processor, _ := strings.Cut(platform, "/")
	list := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}", pattern)
	list.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+processor)
	list.Stderr = os.Stderr
	listing, err := list.Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	for line := range strings.Lines(string(listing)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !isPublic(path) || file == "" {
			continue
		}
		if err := add(archive, path+suffix, path, file); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func isPublic(path string) bool {
	parts := strings.Split(path, "/")
	return !slices.Contains(parts, "internal") && parts[0] != "vendor" && path != "unsafe" && path != "runtime/cgo"
}

func add(archive *zip.Writer, name, path, file string) error {
	object, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	//nolint:staticcheck // Go wraps export data in an archive.
	section, err := gcexportdata.NewReader(bytes.NewReader(object))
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
		Name: name, Method: zip.Deflate, Comment: strings.Join(mentioned, " "),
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

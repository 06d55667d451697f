package modules

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/backend/plugin"
)

// manifest is a Library in the cache. Asking the go command takes longer than the rest of a script's start, so it is
// asked again only when one of the files that it read has changed.
type manifest struct {
	Library *Library
	Stamps  stamps
}

// manifestVersion changes whenever the same request would give another manifest.
const manifestVersion = 3

// manifestKey holds all that a build depends on, apart from the contents of files.
func (r *Resolver) manifestKey(p project, paths []string) string {
	settings := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !slices.ContainsFunc([]string{"GO", "CGO_", "CC=", "CXX=", "PKG_CONFIG"},
			func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
	slices.Sort(settings)
	return fmt.Sprintln(manifestVersion, p, paths, r.requirements, settings)
}

// readManifest returns nil unless the cache holds a library that is still whole and up to date.
func (r *Resolver) readManifest(key string) *Library {
	content := r.compiler.ReadManifest(key)
	var m manifest
	if gob.NewDecoder(bytes.NewReader(content)).Decode(&m) != nil || !m.Stamps.areCurrent() {
		return nil
	}
	for _, pkg := range m.Library.Packages {
		if pkg.Archive != "" && !plugin.IsArchiveFresh(pkg.Archive) {
			return nil
		}
	}
	return m.Library
}

func (r *Resolver) writeManifest(key string, m manifest) error {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(m); err != nil {
		return err
	}
	r.compiler.WriteManifest(key, content.Bytes())
	return nil
}

// stamps holds, by path, what tells whether a file or a folder has changed. A path that ends in a separator stands for
// the source files of that folder, so that a job can write its output there and change nothing.
type stamps map[string]string

func (s stamps) add(paths ...string) {
	for _, path := range paths {
		s[path] = stampOf(path)
	}
}

// addPackage also notices a new file that a go:embed pattern would match.
func (s stamps) addPackage(dir string, embedded []string) {
	s.add(dir + string(filepath.Separator))
	for _, file := range embedded {
		for path := filepath.Join(dir, file); len(path) >= len(dir); path = filepath.Dir(path) {
			s.add(path)
		}
	}
}

func (s stamps) areCurrent() bool {
	for path, stamp := range s {
		if stampOf(path) != stamp {
			return false
		}
	}
	return true
}

var sourceExtensions = strings.Fields(".go .c .cc .cpp .cxx .m .h .hh .hpp .hxx .f .F .for .f90 .s .S .sx .syso")

func stampOf(path string) string {
	if !strings.HasSuffix(path, string(filepath.Separator)) {
		info, err := os.Stat(path)
		if err != nil {
			return ""
		}
		return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	entries, _ := os.ReadDir(path)
	var stamp strings.Builder
	for _, entry := range entries {
		if slices.Contains(sourceExtensions, filepath.Ext(entry.Name())) {
			fmt.Fprintln(&stamp, entry.Name(), stampOf(path+entry.Name()))
		}
	}
	return stamp.String()
}

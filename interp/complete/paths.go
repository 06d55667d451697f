package complete

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/ferro/ferro/core/conf"
)

// paths returns the names of the files and folders whose paths start with prefix. Hidden ones need their dot typed.
func paths(prefix string) []Candidate {
	dir, base := filepath.Split(prefix)
	listed := ExpandHome(dir) + "."
	entries, _ := os.ReadDir(listed) // a folder that cannot be read has nothing to offer
	var candidates []Candidate
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, base) || base == "" && name[0] == '.' {
			continue
		}
		isDir := entry.IsDir()
		if entry.Type()&os.ModeSymlink != 0 {
			target, err := os.Stat(filepath.Join(listed, name))
			isDir = err == nil && target.IsDir()
		}
		if isDir {
			name += "/"
		}
		candidates = append(candidates, Candidate{Text: name})
	}
	return candidates
}

// ExpandHome replaces a leading ~/ with the user's home folder.
func ExpandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return home + "/" + rest
		}
	}
	return path
}

// Path completes the last element of the path that starts at offset start of text.
func Path(text string, start int) (int, []Candidate) {
	return start + strings.LastIndex(text[start:], "/") + 1, paths(text[start:])
}

// Settings returns the keys of the settings that start with prefix.
func Settings(prefix string) []Candidate {
	var candidates []Candidate
	for _, row := range conf.Rows() {
		candidates = append(candidates, Candidate{row.Key, row.Doc})
	}
	return Matching(prefix, candidates)
}

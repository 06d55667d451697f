package interp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/syntax"
)

// realPath gives one name to a file, however it is reached.
func realPath(path string) string {
	absolute, _ := filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	return absolute
}

// gatherScripts reads the scripts that a text imports, directly or not, and that have not run yet. Each comes after
// those that it imports.
func (s *Session) gatherScripts(root *importer) (scripts []*importer, err error) {
	var visit func(chain []*importer) error
	visit = func(chain []*importer) error {
		text := chain[len(chain)-1]
		for _, spec := range text.specs {
			path := syntax.ImportPath(spec)
			if !syntax.IsScript(path) {
				continue
			}
			fail := func(cause, hint string) error {
				return s.errorIn(text, text.fset.Position(spec.Path.Pos()), fmt.Sprintf("cannot import %q: %s", path, cause), hint)
			}
			if spec.Name != nil {
				return fail("a script cannot be given a name", "its declarations are used under their own names")
			}
			name := path
			if !filepath.IsAbs(path) {
				name = filepath.Join(text.dir, path)
			}
			file := s.identify(name)
			isSame := func(other *importer) bool { return other.file == file }
			if start := slices.IndexFunc(chain, isSame); start >= 0 {
				return fail("the imports form a cycle: "+describeCycle(chain[start:]), "move what both need into a third script")
			}
			if s.hasRun(file) || slices.ContainsFunc(scripts, isSame) {
				continue
			}
			code, err := s.readScript(file)
			if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
				return fail(fmt.Sprintf("%s: %v", file, unreadable.Err), "")
			}
			script := readImports(name, code, Include)
			script.file = file
			if err := visit(append(slices.Clip(chain), script)); err != nil {
				return err
			}
			scripts = append(scripts, script)
		}
		return nil
	}
	err = visit([]*importer{root})
	return scripts, err
}

func describeCycle(cycle []*importer) string {
	var names []string
	for _, text := range cycle {
		names = append(names, text.name)
	}
	return strings.Join(append(names, names[0]), " imports ")
}

func (s *Session) runScripts(ctx context.Context, scripts []*importer, purpose purpose) (err error) {
	for _, script := range scripts {
		switch {
		case purpose == toRun:
			_, err = s.run(ctx, script.name, script.code, Include)
		case s.packer != nil:
			err = s.pack(script.name, script.code, Include)
		default:
			_, err = s.check(script.name, script.code, Include)
		}
		if err != nil {
			return err
		}
		s.noteImported(script)
	}
	return nil
}

// noteImported keeps a script's text, so that a reload can tell whether it has been edited.
func (s *Session) noteImported(script *importer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.importedScripts = append(s.importedScripts, script)
}

// reloadScripts runs again, in their first order, the imported scripts that have been edited.
func (s *Session) reloadScripts(ctx context.Context) (changed []string, err error) {
	s.mu.Lock()
	scripts := slices.Clone(s.importedScripts)
	s.mu.Unlock()
	for _, script := range scripts {
		code, err := os.ReadFile(script.file)
		if err != nil {
			return nil, err
		}
		if string(code) == script.code {
			continue
		}
		if _, err := s.Run(ctx, script.file, string(code), Include); err != nil {
			return nil, err
		}
		script.code, changed = string(code), append(changed, script.name)
	}
	return changed, nil
}

// noteScript records that a script's declarations have been made, so that importing it does nothing more.
func (s *Session) noteScript(name string, mode Mode) {
	if mode != Cell {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.scripts[s.identify(name)] = true
	}
}

func (s *Session) hasRun(file string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.scripts[file]
}

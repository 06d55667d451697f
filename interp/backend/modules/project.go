package modules

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// project is where the go command would look for modules. It is the zero value where there is no go.mod or go.work.
type project struct {
	dir      string // where the go command runs
	modFile  string // may be empty in a workspace
	workFile string // may be empty
}

// findProject looks around dir, and then around the working folder.
func findProject(dir string) project {
	for _, start := range []string{dir, "."} {
		start, _ = filepath.Abs(start)
		p := project{modFile: nearest(start, "go.mod"), workFile: os.Getenv("GOWORK")}
		switch p.workFile {
		case "off":
			p.workFile = ""
		case "", "auto":
			p.workFile = nearest(start, "go.work")
		}
		if file := cmp.Or(p.modFile, p.workFile); file != "" {
			p.dir = filepath.Dir(file)
			return p
		}
	}
	return project{}
}

// nearest finds a file in dir or the closest folder above it. Like the go command, it passes over the system's
// temporary folder, where anyone may have put one.
func nearest(dir, name string) string {
	for ; ; dir = filepath.Dir(dir) {
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err == nil && !info.IsDir() && dir != filepath.Clean(os.TempDir()) {
			return file
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// invocation is how the go command is run for a project.
type invocation struct {
	dir      string
	flags    []string // those of GOFLAGS
	workFile string   // empty outside a workspace
	// isCopy says that the go command has a copy of go.mod, and may complete it with what the requirements need.
	isCopy bool
}

// keptFlags are the parts of the user's GOFLAGS that choose sources. The others could make the go command write to
// go.mod, or compile the standard library in a way that ferro cannot load.
var keptFlags = []string{"-mod=vendor", "-mod=readonly", "-modfile=", "-modcacherw", "-tags=", "-p="}

// prepare decides how to run the go command, and makes the copies that it needs.
func (b *build) prepare(ctx context.Context, p project) error {
	b.invocation = invocation{dir: b.scratch, flags: []string{os.Getenv("GOFLAGS")}}
	out, err := b.goCommand(ctx, nil, "env", "-json", "GOFLAGS", "GOMODCACHE", "GOENV", "GOVERSION")
	if err != nil {
		return err
	}
	var env struct{ GOFLAGS, GOMODCACHE, GOENV, GOVERSION string }
	if err := json.Unmarshal(out, &env); err != nil {
		return err
	}
	for _, required := range b.requirements {
		b.modules = append(b.modules, required.Path)
	}
	b.moduleCache = env.GOMODCACHE
	b.stamps.add(env.GOENV)
	b.invocation = invocation{dir: cmp.Or(p.dir, b.scratch), flags: []string{"-buildvcs=false"}}
	for flag := range strings.FieldsSeq(env.GOFLAGS) {
		if slices.ContainsFunc(keptFlags, func(kept string) bool { return strings.HasPrefix(flag, kept) }) {
			b.flags = append(b.flags, flag)
		}
	}
	if p.dir == "" {
		goVersion, _, _ := strings.Cut(strings.TrimPrefix(env.GOVERSION, "go"), "-")
		b.isCopy = true
		return b.writeOwnModule(strings.Fields(goVersion)[0], b.requirements)
	}
	b.stamps.add(p.modFile, filepath.Join(p.dir, "go.sum"), vendorList(p.dir))
	if p.workFile != "" {
		return b.prepareWorkspace(p.workFile)
	}
	return b.prepareModule(p)
}

func vendorList(dir string) string { return filepath.Join(dir, "vendor", "modules.txt") }

// prepareModule leaves the project as it is, unless the requirements add to it.
func (b *build) prepareModule(p project) error {
	mod, err := parseFile(p.modFile, modfile.Parse)
	if err != nil {
		return err
	}
	b.noteModules(mod)
	added := notIn(mod, b.requirements)
	if len(added) == 0 {
		return nil
	}
	if err := copyIfExists(filepath.Join(p.dir, "go.sum"), filepath.Join(b.scratch, "go.sum")); err != nil {
		return err
	}
	b.isCopy = true
	b.flags = append(b.flags, quote("-modfile="+filepath.Join(b.scratch, "go.mod")))
	return b.writeModFile(mod, added)
}

// prepareWorkspace gives the go command a copy of go.work, since it adds to the go.work.sum beside that file.
func (b *build) prepareWorkspace(file string) error {
	dir := filepath.Dir(file)
	b.stamps.add(file, vendorList(dir))
	work, err := parseFile(file, modfile.ParseWork)
	if err != nil {
		return err
	}
	added := b.requirements
	var uses []*modfile.Use
	for _, use := range work.Use {
		folder := relativeTo(dir, use.Path)
		uses = append(uses, &modfile.Use{Path: folder})
		b.stamps.add(filepath.Join(folder, "go.mod"))
		if mod, err := parseFile(filepath.Join(folder, "go.mod"), modfile.Parse); err == nil { // Else go reports it.
			b.noteModules(mod)
			added = notIn(mod, added)
		}
	}
	if _, err := os.Stat(vendorList(dir)); err == nil && len(added) == 0 {
		b.workFile = file // With a vendor folder, no sums are written.
		return nil
	}
	if len(added) > 0 {
		uses = append(uses, &modfile.Use{Path: b.scratch})
		if err := b.writeOwnModule("1.18", added); err != nil { // No go.work is older.
			return err
		}
	}
	work.SetUse(uses)
	for _, replace := range slices.Clone(work.Replace) {
		if old := replace.Old; replace.New.Version == "" {
			_ = work.AddReplace(old.Path, old.Version, relativeTo(dir, replace.New.Path), "") // It returns no error.
		}
	}
	work.Cleanup()
	b.workFile = filepath.Join(b.scratch, "go.work")
	return errors.Join(copyIfExists(file+".sum", b.workFile+".sum"),
		os.WriteFile(b.workFile, modfile.Format(work.Syntax), 0o600))
}

// writeOwnModule makes the scratch folder a module that has nothing but requirements.
func (b *build) writeOwnModule(goVersion string, requirements []Requirement) error {
	mod, err := modfile.Parse("go.mod", []byte("module ferro.script\ngo "+goVersion), nil)
	if err != nil {
		return err
	}
	return b.writeModFile(mod, requirements)
}

func (b *build) writeModFile(mod *modfile.File, added []Requirement) error {
	for _, requirement := range added {
		if err := mod.AddRequire(requirement.Path, requirement.Version); err != nil {
			return err
		}
	}
	mod.Cleanup()
	return os.WriteFile(filepath.Join(b.scratch, "go.mod"), modfile.Format(mod.Syntax), 0o600)
}

func (b *build) noteModules(mod *modfile.File) {
	if mod.Module != nil {
		b.modules = append(b.modules, mod.Module.Mod.Path)
	}
	for _, required := range mod.Require {
		b.modules = append(b.modules, required.Mod.Path)
	}
}

// notIn lists the requirements that a go.mod neither states nor meets by being that module.
func notIn(mod *modfile.File, requirements []Requirement) []Requirement {
	return slices.DeleteFunc(slices.Clone(requirements), func(r Requirement) bool {
		return mod.Module != nil && mod.Module.Mod.Path == r.Path ||
			slices.ContainsFunc(mod.Require, func(stated *modfile.Require) bool { return Requirement(stated.Mod) == r })
	})
}

func parseFile[F any](path string, parse func(string, []byte, modfile.VersionFixer) (*F, error)) (*F, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, content, nil)
}

func relativeTo(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func copyIfExists(from, to string) error {
	content, err := os.ReadFile(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.WriteFile(to, content, 0o600)
}

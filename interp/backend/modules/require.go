package modules

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

// Requirement is a module and its least version, as a require line of go.mod states them.
type Requirement struct {
	Path    string
	Version string
}

// ParseRequirement reads PATH, PATH@VERSION or PATH VERSION. The version may be any query that go get takes.
func ParseRequirement(text string) (Requirement, error) {
	fields := strings.Fields(strings.Replace(text, "@", " ", 1))
	if len(fields) == 0 || len(fields) > 2 {
		return Requirement{}, fmt.Errorf("%q is not a module and a version, such as github.com/google/uuid@v1.6.0", text)
	}
	if err := module.CheckImportPath(fields[0]); err != nil {
		return Requirement{}, err
	}
	return Requirement{fields[0], cmp.Or(strings.Join(fields[1:], ""), "latest")}, nil
}

// Versions lists, by path, the modules that have been required and those that hold the given packages. Each has the
// version that is in use, which another module may have raised.
func (r *Resolver) Versions(paths []string) (modules []Requirement) {
	versions := map[string]string{}
	for _, required := range r.requirements {
		versions[required.Path] = required.Version
	}
	for _, pkg := range r.inUse {
		if pkg.Module.Version != "" && (versions[pkg.Module.Path] != "" || slices.Contains(paths, pkg.Path)) {
			versions[pkg.Module.Path] = pkg.Module.Version
		}
	}
	for _, path := range slices.Sorted(maps.Keys(versions)) {
		modules = append(modules, Requirement{path, versions[path]})
	}
	return modules
}

// Require adds a module to those that imports may come from, in place of an earlier version of it. It asks the go
// command only if the version is not exact.
func (r *Resolver) Require(ctx context.Context, wanted Requirement) (err error) {
	if module.CanonicalVersion(wanted.Version) != wanted.Version || module.Check(wanted.Path, wanted.Version) != nil {
		wanted, err = r.Resolve(ctx, wanted)
		if err != nil {
			return err
		}
	}
	r.requirements = slices.DeleteFunc(r.requirements, func(old Requirement) bool { return old.Path == wanted.Path })
	r.requirements = append(r.requirements, wanted)
	return nil
}

// Resolve asks the go command for the exact version that a query means. Like go get, it takes the path of a package
// for that of its module.
func (r *Resolver) Resolve(ctx context.Context, wanted Requirement) (Requirement, error) {
	if _, missing := r.compiler.Available(); missing != nil {
		return Requirement{}, fmt.Errorf("a module needs the Go compiler: %w", missing)
	}
	b, err := NewResolver(r.compiler, r.notify).startBuild(ctx) // What has been required must not limit the answer.
	if err != nil {
		return Requirement{}, err
	}
	defer b.tool.Close()
	if err := b.prepare(ctx, project{}); err != nil {
		return Requirement{}, err
	}
	var firstFailure error
	for candidate := wanted.Path; ; candidate = path.Dir(candidate) {
		out, err := b.goCommand(ctx, nil, "list", "-mod=mod", "-m", "-json", candidate+"@"+wanted.Version)
		if err == nil {
			var found Requirement
			err = json.Unmarshal(out, &found)
			return found, err
		}
		firstFailure = cmp.Or(firstFailure, err)
		if ctx.Err() != nil || len(candidate) <= len(likelyModule(wanted.Path)) {
			return Requirement{}, firstFailure
		}
	}
}

// likelyModule guesses, from its spelling alone, the shortest path that the module of a package could have.
func likelyModule(packagePath string) string {
	elements := strings.Split(packagePath, "/")
	length := 2
	if slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "golang.org", "gonum.org"}, elements[0]) {
		length = 3
	}
	length = min(length, len(elements))
	if length < len(elements) {
		if _, major, ok := module.SplitPathVersion(strings.Join(elements[:length+1], "/")); ok && major != "" {
			length++
		}
	}
	return strings.Join(elements[:length], "/")
}

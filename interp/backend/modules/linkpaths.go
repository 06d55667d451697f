package modules

import (
	"crypto/sha256"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/ferro/ferro/interp/front/abi"
)

// linkPaths is which code each link path stands for in this process.
type linkPaths struct {
	sync.Mutex
	digests map[string]string // by link path
	loadedC map[string]string // by import path, the Digest of each cgo package that has been loaded
}

// spoiled is the digest of a link path that must never be used again.
const spoiled = "spoiled"

var process = &linkPaths{digests: map[string]string{}, loadedC: map[string]string{}}

// ownModules lists the modules that ferro links.
var ownModules = sync.OnceValue(func() []string {
	info, _ := debug.ReadBuildInfo() // A binary without it has no compiler.
	paths := []string{info.Main.Path}
	for _, dependency := range info.Deps {
		paths = append(paths, dependency.Path)
	}
	return paths
})

// name gives each package its Digest and its LinkPath.
func (l *linkPaths) name(packages []Package) {
	identities := map[string]string{}
	for i := range packages {
		pkg := &packages[i]
		pkg.LinkPath = pkg.Path
		if pkg.Standard {
			continue
		}
		sum := sha256.New()
		fmt.Fprintln(sum, pkg.Content)
		for _, path := range pkg.Imports {
			fmt.Fprintln(sum, identities[path])
		}
		pkg.Digest = fmt.Sprintf("%x", sum.Sum(nil))
		for !l.isFree(pkg.LinkPath, pkg.Digest) {
			pkg.LinkPath = abi.LinkPrefix(sha256.Sum256([]byte(pkg.Digest+pkg.LinkPath))) + pkg.Path
		}
		identities[pkg.Path] = pkg.LinkPath + pkg.Digest
	}
}

func (l *linkPaths) isFree(linkPath, digest string) bool {
	if taken, found := l.digests[linkPath]; found {
		return taken == digest
	}
	return !slices.ContainsFunc(ownModules(), func(module string) bool { return isIn(linkPath, module) })
}

// agreesWith reports whether packages that another process named have the link paths that this one would give them.
func (l *linkPaths) agreesWith(packages []Package) bool {
	named := slices.Clone(packages)
	l.name(named)
	return slices.EqualFunc(packages, named, func(a, b Package) bool { return a.LinkPath == b.LinkPath })
}

func (l *linkPaths) reserve(packages []Package) {
	for _, pkg := range packages {
		if !pkg.Standard {
			l.digests[pkg.LinkPath] = pkg.Digest
		}
	}
}

// checkC refuses a second version of a cgo package. C has one name space, so its functions would be the first's.
func (l *linkPaths) checkC(pkg Package) error {
	if digest, found := l.loadedC[pkg.Path]; found && digest != pkg.Digest {
		return &ImportError{
			Cause: pkg.Path + " uses cgo, so it cannot be loaded again now that it or a dependency has changed",
			Hint:  "start ferro again; :save keeps your cells",
		}
	}
	return nil
}

// NoteLoading must be called before a library's plugin is opened.
func NoteLoading(library *Library) {
	process.Lock()
	defer process.Unlock()
	for _, pkg := range library.Packages {
		if pkg.HasC {
			process.loadedC[pkg.Path] = pkg.Digest
		}
	}
}

// NoteFailedInit keeps later builds away from the link path of a package whose initialisation panicked. The runtime
// would end the process if it met that package again.
func NoteFailedInit(linkPath string) {
	process.Lock()
	defer process.Unlock()
	process.digests[linkPath] = spoiled
}

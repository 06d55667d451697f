package modules

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/backend/plugin"
)

// build is one run of the go command over some imports.
type build struct {
	*Resolver
	invocation
	tool        plugin.Go
	scratch     string
	moduleCache string
	modules     []string // The paths of those that the project and the requirements name.
	stamps      stamps   // of the files that the result depends on
}

// startBuild's caller closes the build's tool.
func (r *Resolver) startBuild(ctx context.Context) (*build, error) {
	tool, err := r.compiler.StartGo(ctx)
	if err != nil {
		return nil, err
	}
	// The scratch folder is the go command's temporary one, and it ignores a go.mod there.
	scratch := filepath.Join(tool.Scratch(), "module")
	if err := os.Mkdir(scratch, 0o700); err != nil {
		tool.Close()
		return nil, err
	}
	return &build{Resolver: r, tool: tool, scratch: scratch, stamps: stamps{}}, nil
}

// listed is what go list says of a package.
type listed struct {
	ImportPath, Name, Dir string
	Standard              bool
	Imports               []string
	Module                *listedModule
	Error                 *struct{ Pos, Err string }

	GoFiles, CgoFiles, CFiles, CXXFiles, MFiles, HFiles, FFiles, SFiles, SysoFiles, EmbedFiles []string
}

type listedModule struct {
	Path, Version, GoMod, GoVersion string
	Replace                         *struct{}
}

const listedFields = "-json=ImportPath,Name,Dir,Standard,Imports,Module,Error," +
	"GoFiles,CgoFiles,CFiles,CXXFiles,MFiles,HFiles,FFiles,SFiles,SysoFiles,EmbedFiles"

// run lists the packages, chooses their link paths, and then compiles them.
func (b *build) run(ctx context.Context, p project, paths []string) (*Library, error) {
	if err := b.prepare(ctx, p); err != nil {
		return nil, err
	}
	if b.isCopy {
		b.flags = append(b.flags, "-mod=mod")
		if err := b.checkProvided(ctx, p, paths); err != nil {
			return nil, err
		}
	}
	found, err := b.list(ctx, p, paths, "-deps")
	if err != nil {
		return nil, err
	}
	packages := make([]Package, len(found))
	for i, pkg := range found {
		packages[i], err = b.describe(pkg)
		if err != nil {
			return nil, err
		}
	}
	process.name(packages)
	if err := b.checkCompatible(packages); err != nil {
		return nil, err
	}
	if err := b.compile(ctx, paths, packages); err != nil {
		return nil, err
	}
	return newLibrary(paths, packages)
}

func (b *build) list(ctx context.Context, p project, paths []string, flags ...string) ([]listed, error) {
	out, err := b.goCommand(ctx, nil,
		slices.Concat([]string{"list", "-e", listedFields}, b.tool.BuildFlags(), flags, paths)...)
	if err != nil {
		return nil, err
	}
	var packages []listed
	var failure error
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var pkg listed
		if err := decoder.Decode(&pkg); err != nil {
			return nil, fmt.Errorf("reading the go command's list: %w", err)
		}
		packages = append(packages, pkg)
		isImported := slices.Contains(paths, pkg.ImportPath)
		switch {
		case pkg.Error != nil && isImported && lacksModule(pkg.Error.Err):
			return nil, b.notFound(pkg.ImportPath, p)
		case pkg.Error != nil && isImported:
			failure = &ImportError{Path: pkg.ImportPath, Cause: pkg.problem()}
		case pkg.Error != nil:
			failure = cmp.Or[error](failure, &ImportError{Cause: pkg.problem()})
		case pkg.Name == "main" && isImported:
			failure = &ImportError{Path: pkg.ImportPath, Cause: "it is a program, and not a package to import"}
		}
	}
	return packages, failure
}

func (pkg listed) problem() string { return strings.TrimPrefix(pkg.Error.Pos+": "+pkg.Error.Err, ": ") }

// describe digests a package's sources, and notes which files to watch for changes.
func (b *build) describe(pkg listed) (Package, error) {
	described := Package{
		Path: pkg.ImportPath, Dir: pkg.Dir, Imports: pkg.Imports, Standard: pkg.Standard,
		HasC: !pkg.Standard && len(pkg.CgoFiles) > 0, HasCXX: len(pkg.CXXFiles) > 0,
		goFiles: slices.Concat(pkg.GoFiles, pkg.CgoFiles),
	}
	if pkg.Standard {
		return described, nil
	}
	module := cmp.Or(pkg.Module, &listedModule{})
	if module.Replace == nil && module.Version != "" {
		described.Module = Requirement{module.Path, module.Version}
	}
	files := slices.Concat(pkg.GoFiles, pkg.CgoFiles, pkg.CFiles, pkg.CXXFiles, pkg.MFiles, pkg.HFiles, pkg.FFiles,
		pkg.SFiles, pkg.SysoFiles, pkg.EmbedFiles)
	sum := sha256.New()
	fmt.Fprintln(sum, pkg.Dir, module.Version, module.GoVersion, files)
	// A folder of the module cache is named for its version and never changes.
	if !strings.HasPrefix(pkg.Dir, b.moduleCache+string(filepath.Separator)) {
		b.stamps.add(module.GoMod)
		b.stamps.addPackage(pkg.Dir, pkg.EmbedFiles)
		for _, file := range files {
			content, err := os.ReadFile(filepath.Join(pkg.Dir, file))
			if err != nil {
				return Package{}, err
			}
			fmt.Fprintf(sum, "%d\n%s", len(content), content)
		}
	}
	described.Content = fmt.Sprintf("%x", sum.Sum(nil))
	return described, nil
}

// compile has the go command build each package for a plugin, under its link path, and fills in the archives.
func (b *build) compile(ctx context.Context, paths []string, packages []Package) error {
	renaming, err := b.renamingFlags(packages)
	if err != nil {
		return err
	}
	progress := b.watchProgress(paths, packages)
	defer progress.stop()
	out, err := b.goCommand(ctx, progress.takeLine, slices.Concat(
		[]string{"list", "-v", "-export", "-deps", "-buildmode=plugin", "-f", "{{.ImportPath}} {{.Export}}"},
		b.tool.BuildFlags(), renaming, paths)...)
	if err != nil {
		return err
	}
	archives := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, archive, _ := strings.Cut(strings.TrimSpace(line), " ")
		archives[path] = archive
	}
	for i := range packages {
		packages[i].Archive = archives[packages[i].Path]
	}
	return nil
}

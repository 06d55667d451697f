package interp

import (
	"context"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/backend/modules"
	"github.com/ferro/ferro/interp/backend/plugin"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/run/tier"
)

// Bundle is what some scripts need in order to run on a machine that has neither their files nor Go. A session that
// runs the same scripts in the same order writes the same units, and so finds their plugins here.
type Bundle struct {
	RealPaths map[string]string           // By the name under which a script is run or imported.
	Scripts   map[string]string           // By real path.
	Libraries map[string]*modules.Library // By the import paths that each was built for.
	Plugins   tier.Prebuilt
	Build     string // Names the builds of ferro that can load the plugins.
}

// CheckBuild says why this process cannot run the bundle. Another build can do without the plugins of scripts, but not
// without those of packages, whose sources are not here.
func (b *Bundle) CheckBuild() error {
	if len(b.Libraries) == 0 || b.Build == plugin.HostID() {
		return nil
	}
	return fmt.Errorf("it imports %s, compiled for another build of ferro than the worker's: submit it with the "+
		"workers' binary", strings.Join(slices.Sorted(maps.Keys(b.Libraries)), ", "))
}

// PathRules are told of the paths that scripts give as constants. An error refuses the script.
type PathRules interface {
	Reads(path string) error
	Writes(path string) error
}

// packer is the state of a session that makes a Bundle.
type packer struct {
	Bundle
	rules PathRules
	cells []*cell
	units []string // The libraries' and the cells' own.
}

// Pack checks a script or a file to include, and adds it and its imports to the session's bundle. The session must be
// used for nothing else. It must also be the first of its process, since symbols are numbered across sessions.
func (s *Session) Pack(ctx context.Context, name, code string, mode Mode, rules PathRules) error {
	if s.packer == nil {
		s.packer = &packer{rules: rules, Bundle: Bundle{
			RealPaths: map[string]string{}, Scripts: map[string]string{}, Libraries: map[string]*modules.Library{},
			Plugins: tier.Prebuilt{}, Build: plugin.HostID(),
		}}
	}
	if err := s.importAll(ctx, name, code, mode, toCheck); err != nil {
		return err
	}
	return s.pack(name, code, mode)
}

func (s *Session) pack(name, code string, mode Mode) error {
	c, err := s.prepare(name, code, mode)
	if err != nil {
		return err
	}
	defer s.noteScript(name, mode)
	defer s.conclude(c, true)
	p := s.packer
	p.Scripts[s.identify(name)] = code
	p.cells, p.units = append(p.cells, c), append(p.units, s.unit(c, false))
	return c.checkPaths(p.rules)
}

// FinishBundle compiles what has been packed, if there is a compiler.
func (s *Session) FinishBundle(ctx context.Context) (*Bundle, error) {
	p := s.packer
	if _, missing := s.loader.Compiles(); missing != nil && len(p.Libraries) == 0 {
		return &p.Bundle, nil
	}
	for i, c := range p.cells {
		for _, user := range p.cells[i:] { // A later script may add methods, which gives the functions other units.
			if unit := s.sites.CellUnit(c.lowered.Sites, user.Methods); unit != "" && !slices.Contains(p.units, unit) {
				p.units = append(p.units, unit)
			}
		}
	}
	for _, unit := range p.units {
		if err := s.loader.Prebuild(ctx, unit, p.Plugins); err != nil {
			return nil, err
		}
	}
	return &p.Bundle, nil
}

// identify is realPath, as it was on the machine that the scripts come from.
func (s *Session) identify(name string) string {
	if s.bundle != nil {
		return s.bundle.RealPaths[name]
	}
	path := realPath(name)
	if s.packer != nil {
		s.packer.RealPaths[name] = path
	}
	return path
}

func (s *Session) readScript(realPath string) (string, error) {
	if s.bundle != nil {
		return s.bundle.Scripts[realPath], nil
	}
	code, err := os.ReadFile(realPath)
	return string(code), err
}

// findLibrary builds packages, or takes them from the bundle.
func (s *Session) findLibrary(ctx context.Context, dir string, paths []string) (*modules.Library, error) {
	key := strings.Join(paths, ", ")
	if s.bundle != nil {
		return s.bundle.Libraries[key], nil
	}
	library, err := s.packages.resolver.Build(ctx, dir, paths)
	if p := s.packer; p != nil && err == nil {
		p.Libraries[key], p.units = library, append(p.units, library.Source)
	}
	return library, err
}

// checkPaths gives rules each constant that is the path of a reader or a save.
func (c *cell) checkPaths(rules PathRules) (err error) {
	visit := func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && err == nil {
			if arg, rule := c.pathOf(call, rules); arg != nil {
				if value := c.Info.Types[arg].Value; value != nil && value.Kind() == constant.String {
					if refusal := rule(constant.StringVal(value)); refusal != nil {
						err = source.Errorf(c.Fset.Position(arg.Pos()), "%v", refusal)
					}
				}
			}
		}
		return err == nil
	}
	for _, function := range c.Functions {
		ast.Inspect(function, visit)
	}
	for _, statement := range c.Statements {
		ast.Inspect(statement, visit)
	}
	return err
}

var (
	pathReaders = strings.Fields(`TextFile TextFileWithPath WholeTextFiles BinaryFiles CSVFile JSONFile ParquetFile
		CSVRejects JSONRejects ObjectFile`)
	pathWriters = strings.Fields(`WriteFile SaveAsTextFile SaveAsCSV SaveAsJSON SaveAsParquet SaveAsObjectFile
		SetCheckpointDir`)
	osReaders = strings.Fields("Open ReadFile ReadDir")
)

// pathOf returns the argument of a call that is a path and the rule for it, or nil.
func (c *cell) pathOf(call *ast.CallExpr, rules PathRules) (ast.Expr, func(string) error) {
	callee := check.Callee(call.Fun)
	function, isFunction := c.Info.Uses[callee].(*types.Func)
	if !isFunction || function.Signature().Recv() != nil || len(call.Args) == 0 {
		return nil, nil
	}
	switch name := function.Name(); {
	case function.Pkg().Path() == "os" && slices.Contains(osReaders, name):
		return call.Args[0], rules.Reads
	case api.Lookup(name) != function || len(call.Args) < 2:
	case slices.Contains(pathReaders, name):
		return call.Args[1], rules.Reads
	case slices.Contains(pathWriters, name):
		return call.Args[1], rules.Writes
	}
	return nil, nil
}

// Package interp runs what users type: it takes a cell from text, through the checker and a tier, to the engine.
//
// A Session is one shell's names and values, and every front end works through one. Run takes these steps:
//
//  1. It builds the packages and runs the scripts that the text imports (imports.go).
//  2. It parses, checks and lowers the text, with the packages under front (cell.go). A cell of declarations that uses
//     an undeclared name is held until that name is declared (held.go).
//  3. It has package tier load the cell's unit, and runs that on a goroutine of its own, which can be stopped or left
//     behind (execution.go).
//  4. If the cell succeeds, its names enter the scope, and the variables that have lost their names are freed.
//
// A cell that fails changes no name, and a panic in the front end becomes an error, so the shell survives any input.
// The session's mutex is never held while a cell runs. DiagnosticOf turns an error into data, which each front end
// presents in its own way.
package interp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/interp/backend/modules"
	"github.com/ferro/ferro/interp/backend/plugin"
	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/stdlib"
	"github.com/ferro/ferro/interp/internal/goruntime"
	"github.com/ferro/ferro/interp/run/closure"
	"github.com/ferro/ferro/interp/run/control"
	"github.com/ferro/ferro/interp/run/host"
	"github.com/ferro/ferro/interp/run/site"
	"github.com/ferro/ferro/interp/run/tier"
)

// Options is what a Session is bound to.
type Options struct {
	Conf    *conf.Conf
	Context *rdd.Context // nil if nothing will be run
	Args    []string
	Stderr  io.Writer  // for warnings, and failures of goroutines that outlive their cell
	Width   func() int // of the terminal, for Show; may be nil
	WebURL  string
	Notify  func(string) // is told why the compiler is slow; may be nil
	Bundle  *Bundle      // if set, imports and compiled code come from it
	// Strict makes Check fail for a transformation whose result is dropped, although such code runs.
	Strict bool
}

// Mode says what kind of text is being run.
type Mode int

// The modes.
const (
	Cell    Mode = iota // Names may be declared again, and values are returned to be echoed.
	Include             // A script whose names stay in the scope for later code.
	Script              // A script after which nothing else runs.
)

// ExitError is the error of a cell that called os.Exit.
type ExitError = control.ExitError

// Session is one shell's names and values. Its methods may be called from any goroutine, but cells run one at a time.
type Session struct {
	stderr   io.Writer
	sources  *source.Set
	table    *decl.Table
	loader   *tier.Loader
	host     *host.Host
	sites    *site.Registry
	lifetime context.Context // Ends with the shell.
	end      context.CancelCauseFunc
	warming  sync.WaitGroup
	held     waitingList
	packages packages
	bundle   *Bundle // nil unless the session runs one
	isStrict bool
	packer   *packer // nil unless the session is making one

	mu              sync.Mutex
	scope           *decl.Scope
	pinned          map[*decl.Symbol]bool           // Variables that some function may still use.
	holders         map[*decl.Symbol][]*decl.Symbol // By type, variables that may hold its values in an interface.
	scripts         map[string]bool                 // The files that have run, by their real paths.
	importedScripts []*importer
	nextResult      int
	lead            string   // What a cell that starts with a dot continues. See Lead.
	hasCode         bool     // Some cell has been accepted.
	applied         []string // see Applied
	suspended       []suspendedCell
	lastPanic       any // What the latest cell panicked with, or nil.
}

// New makes a session that knows only sc and args.
func New(options Options) *Session {
	go stdlib.Preload()
	s := &Session{stderr: options.Stderr, sources: &source.Set{}, table: decl.NewTable(), scope: decl.NewScope(),
		pinned: map[*decl.Symbol]bool{}, holders: map[*decl.Symbol][]*decl.Symbol{}}
	s.host = &host.Host{
		Context: options.Context, Sources: s.sources, Version: Version(), Width: options.Width, WebURL: options.WebURL,
	}
	s.host.Explain = s.Explain
	if options.Context != nil {
		options.Context.SetQuoter(s.host.QuoteFrame)
	}
	s.loader = &tier.Loader{Mode: conf.Tier.Get(options.Conf), Links: s.host.Links(), Compiler: plugin.New(plugin.Options{
		GoPath: conf.GoPath.Get(options.Conf), CacheDir: conf.CacheDir.Get(options.Conf),
		CacheSize: conf.CacheSize.Get(options.Conf),
		Notify:    options.Notify,
		Announce:  func(text string) { fmt.Fprintln(s.stderr, "note:", text) },
	})}
	s.loader.Warn = s.warn
	s.bundle = options.Bundle
	s.isStrict = options.Strict
	if s.bundle != nil && s.bundle.Build == plugin.HostID() {
		s.loader.Prebuilt = s.bundle.Plugins
	}
	s.scripts = map[string]bool{}
	s.packages = packages{
		resolver: modules.NewResolver(s.loader.Compiler, options.Notify), pending: conf.Packages.Get(options.Conf),
		imported: map[string]importedPackage{},
	}
	s.lifetime, s.end = context.WithCancelCause(context.Background())
	s.sites = site.NewRegistry(s.lifetime, s.table, s.loader, s.warn)
	s.host.Closures = &closure.Capturer{Table: s.table, Sites: s.sites, Variable: s.host.Variable}
	s.host.DefinePredeclared(
		s.predeclare("sc", "*Context"+abi.Mark, "Context"), s.predeclare("args", "[]string"), options.Args)
	return s
}

func (s *Session) predeclare(name, typeText string, apiNames ...string) (id int) {
	v := s.table.Predeclare(name, typeText, apiNames...)
	s.scope.Names[name], s.pinned[v] = v, true
	return v.ID
}

func (s *Session) warn(err error) { fmt.Fprintf(s.stderr, "warning: %s\n", abi.Unmark(err.Error())) }

// Close stops the goroutines that cells have left running, and any build. It makes no deferred call; Finish does.
func (s *Session) Close() {
	s.end(errors.New("the shell has ended"))
	s.sites.Wait()
	s.warming.Wait()
}

// WarmCompiler spends idle time on what the first compilation on a machine would have to build.
func (s *Session) WarmCompiler() {
	if _, missing := s.loader.Compiles(); missing == nil {
		s.warming.Go(func() {
			s.loader.Compiler.Warm(s.lifetime, slices.Collect(maps.Values(api.AutoImports())))
		})
	}
}

// Compiler returns the version of the Go compiler, or why none will be used.
func (s *Session) Compiler() (version string, missing error) { return s.loader.Compiles() }

// Guard runs engine code that may call users' methods, such as String, so that they cannot outlast or escape their
// task.
func Guard(task kernel.Task, run func()) { closure.Guard(task, run) }

// IsMarking reports whether the garbage collector is in its mark phase, which only the runtime's internals can tell.
func IsMarking() bool { return goruntime.IsMarking() }

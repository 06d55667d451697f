package shell

import (
	"context"
	"strings"

	"github.com/ferro/ferro/interp"
)

// RunScript runs a script and returns the exit status.
func (sh *Shell) RunScript(script File) int {
	defer sh.watch()()
	isChecked := sh.options.Bundle != nil
	if !isChecked && (len(sh.options.Includes) > 0 || interp.ImportsScripts(script.Code)) {
		// What is included or imported may do work, which a mistake in the script would waste.
		if _, ok := checkScript(interp.Options{Conf: sh.options.Conf}, sh.options.Includes, script, sh.err); !ok {
			return 1
		}
	}
	err := sh.include(sh.signals.ctx)
	if err == nil {
		_, err = sh.session.Run(sh.signals.ctx, script.Path, script.Code, interp.Script)
	}
	return sh.report(err)
}

// Evaluate runs code, prints the value of a final expression, and returns the exit status.
func (sh *Shell) Evaluate(code string) int {
	defer sh.watch()()
	if err := sh.include(sh.signals.ctx); err != nil {
		return sh.report(err)
	}
	values, err := sh.session.Run(sh.signals.ctx, "-e", code, interp.Cell)
	var texts []string
	for _, value := range values {
		if value.IsResult && value.IsLast {
			texts = append(texts, value.Full())
		}
	}
	if len(texts) > 0 {
		sh.out.print(strings.Join(texts, " "))
	}
	return max(sh.report(err), sh.finish(sh.signals.ctx))
}

func (sh *Shell) include(ctx context.Context) error {
	for _, file := range sh.options.Includes {
		if _, err := sh.session.Run(ctx, file.Path, file.Code, interp.Include); err != nil {
			return err
		}
	}
	return nil
}

// Check checks each script by itself, lists what needs the compiler, and returns the exit status.
func Check(options Options, scripts []File) (status int) {
	s, _ := openStreams(true, false) // only capturing can fail
	for _, script := range scripts {
		needs, ok := checkScript(interp.Options{Conf: options.Conf, Strict: true}, options.Includes, script, s.err)
		if !ok {
			status = 1
		}
		for _, need := range needs {
			s.out.print(need)
		}
	}
	return status
}

func checkScript(options interp.Options, includes []File, script File, errs stream) (needsCompiler []string, ok bool) {
	options.Stderr = errs
	session := interp.New(options)
	defer session.Close()
	check := func(file File, mode interp.Mode) bool {
		needs, err := session.Check(file.Path, file.Code, mode)
		needsCompiler = append(needsCompiler, needs...)
		if err == nil {
			return true
		}
		for _, diagnostic := range session.DiagnosticsOf(err) {
			errs.diagnose(diagnostic)
		}
		return false
	}
	for _, file := range includes {
		if !check(file, interp.Include) {
			return nil, false
		}
	}
	ok = check(script, interp.Script)
	return needsCompiler, ok
}

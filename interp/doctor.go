package interp

import (
	"context"
	"errors"
	"fmt"

	"github.com/ferro/ferro/interp/backend/plugin"
	"github.com/ferro/ferro/interp/internal/goruntime"
	"github.com/ferro/ferro/interp/run/tier"
)

// Finding is the outcome of one of the checks of ferro doctor.
type Finding struct {
	Subject string
	Detail  string // What was found, or why the check was skipped.
	Skipped bool
	Err     error // Says what is wrong and what to do.
}

// Diagnose checks all that the interpreter and the compiler need, and reports each finding as soon as it has it.
// It returns whether plugins work.
func (s *Session) Diagnose(ctx context.Context, report func(Finding)) (compiles bool) {
	check := func(subject string, detail string, err error) bool {
		report(Finding{Subject: subject, Detail: detail, Err: err})
		return err == nil
	}
	if caveat := ReleaseCaveat(); caveat != "" {
		check("runtime", "", errors.New(caveat))
	} else {
		check("runtime", fmt.Sprintf("ferro knows %s, and its self-check passes", goruntime.Language()), nil)
	}
	if _, missing := s.loader.Compiles(); tier.IsByChoice(missing) {
		report(Finding{Subject: "compiler", Detail: missing.Error(), Skipped: true})
		return false
	}

	compiler := s.loader.Compiler
	detail, err := compiler.CheckGo(ctx)
	hasGo := check("Go", detail, err)
	detail, err = plugin.CheckC(ctx)
	hasC := check("C compiler", detail, err)
	detail, err = compiler.CheckCache()
	hasCache := check("cache", detail, err)
	if !hasGo || !hasC || !hasCache {
		report(Finding{Subject: "plugin", Detail: "it needs Go, the C compiler and the cache", Skipped: true})
		return false
	}
	detail, err = compiler.CheckPlugin(ctx)
	return check("plugin", detail, err)
}

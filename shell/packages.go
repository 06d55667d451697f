package shell

import (
	"context"
	"strings"

	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/front/syntax"
)

// require runs the directive that a script would have as a cell, so that :replay and :save keep it.
func (sh *Shell) require(ctx context.Context, query string) error {
	directive, err := sh.session.Resolve(ctx, query)
	if err != nil {
		return err
	}
	if _, err := sh.run(ctx, sh.nextCellName(), directive, interp.Cell); err != nil {
		return err
	}
	sh.err.say("required%s", strings.TrimPrefix(directive, syntax.RequireDirective))
	return nil
}

func (sh *Shell) reload(ctx context.Context, _ string) error {
	changed, err := sh.session.Reload(ctx)
	switch {
	case err != nil:
		return err
	case len(changed) == 0:
		sh.err.say("nothing that is imported has changed")
	default:
		sh.err.say("reloaded %s; what was made earlier keeps the old code", strings.Join(changed, ", "))
	}
	return nil
}

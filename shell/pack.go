package shell

import (
	"context"

	"github.com/ferro/ferro/interp"
)

// Packed is a script that has been checked, with all the code that it needs on another machine.
type Packed struct {
	Script   File
	Includes []File
	Bundle   *interp.Bundle
}

// Pack checks and compiles a script. If it cannot, it prints why and returns nil.
func Pack(ctx context.Context, options Options, script File, rules interp.PathRules) *Packed {
	s, _ := openStreams(true, false) // Only capturing can fail.
	session := interp.New(interp.Options{
		Conf: options.Conf, Stderr: s.err, Notify: func(text string) { s.err.say("%s", text) },
	})
	defer session.Close()
	var err error
	for i := 0; i < len(options.Includes) && err == nil; i++ {
		err = session.Pack(ctx, options.Includes[i].Path, options.Includes[i].Code, interp.Include, rules)
	}
	if err == nil {
		err = session.Pack(ctx, script.Path, script.Code, interp.Script, rules)
	}
	packed := &Packed{Script: script, Includes: options.Includes}
	if err == nil {
		packed.Bundle, err = session.FinishBundle(ctx)
	}
	if err != nil {
		s.err.fail(session.Explain(err))
		return nil
	}
	return packed
}

package shell

import (
	"fmt"
	"io"
	"runtime"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/units"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/shell/display"
)

// PrintVersion prints what --version does.
func PrintVersion(out io.Writer, settings *conf.Conf) {
	session := interp.New(interp.Options{Conf: settings, Stderr: io.Discard})
	defer session.Close()
	fmt.Fprintln(out, DescribeBuild())
	if caveat := interp.ReleaseCaveat(); caveat != "" {
		fmt.Fprintln(out, "warning:", caveat)
	}
	if compiler, missing := session.Compiler(); missing != nil {
		fmt.Fprintln(out, describeMissing(missing))
	} else {
		fmt.Fprintln(out, "compiler:", compiler)
	}
}

// DescribeBuild names the versions of ferro and Go, and the platform.
func DescribeBuild() string {
	return fmt.Sprintf("ferro %s, built with %s for %s/%s",
		interp.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func warnOfRelease(s stream) {
	if caveat := interp.ReleaseCaveat(); caveat != "" {
		s.warn("%s", caveat)
	}
}

func describeMissing(reason error) string {
	return "no compiler, so everything is interpreted: " + reason.Error()
}

func (sh *Shell) printBanner(s stream) {
	s.say("%s %s, spark-shell for Go. Type :help for help, Ctrl-D to leave.",
		s.Paint(display.Strong, "ferro"), interp.Version())
	sh.printContext(s)
	if sh.options.WebURL != "" {
		s.say("Web UI: %s", sh.options.WebURL)
	}
	warnOfRelease(s)
	if _, missing := sh.session.Compiler(); missing != nil {
		s.warn("%s", describeMissing(missing))
	}
	if sh.crash != nil {
		s.say("An earlier shell ended abruptly. :replay runs its %s again.", units.Plural(len(sh.crash.Cells), "cell"))
	}
}

func (sh *Shell) printContext(s stream) {
	s.say("sc is ready: master %s, application %s", sh.sc.Master(), sh.sc.ApplicationID())
}

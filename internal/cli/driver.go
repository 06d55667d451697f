package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/docs"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/shell"
)

// drive starts an application, gives it to work, and stops it however that ends.
func drive(flags *driverFlags, kind shell.Kind, work func(*shell.Shell) int) error {
	options, err := flags.load(defaultsFor(kind))
	if err != nil {
		return err
	}
	if isClusterMode(options.Conf) {
		return fmt.Errorf("only a script's driver can run on the cluster (%s): use ferro submit, or --deploy-mode client",
			conf.DeployMode.Key)
	}
	return driveWith(options, kind, nil, work)
}

// driveWith is drive for options that have been loaded. Script is a script's path and arguments, or nil.
func driveWith(options shell.Options, kind shell.Kind, script []string, work func(*shell.Shell) int) error {
	watch, err := startMonitoring(options.Conf)
	if err != nil {
		return exitError{exitUsage, err}
	}
	defer watch.close()
	options.Kind, options.WebURL, options.Reference = kind, watch.url(), docs.Reference
	options.Start = func(ctx context.Context, settings *conf.Conf) (*rdd.Context, error) {
		return watch.newContext(settings, rdd.Options{
			Startup: ctx, Guard: interp.Guard, IsMarking: interp.IsMarking, Connect: connectCluster,
		})
	}
	// Users' code may parse os.Args, and must not find ferro's own flags there.
	os.Args = os.Args[:1]
	if len(script) > 0 {
		os.Args, options.Args = script, script[1:]
	}
	sh, err := shell.Open(options)
	if err != nil {
		return exitError{shell.StatusOf(err), err}
	}
	return exitError{status: sh.Close(work(sh))}
}

func defaultsFor(kind shell.Kind) map[string]string {
	if kind != shell.Interactive && kind != shell.Notebook {
		return nil
	}
	return map[string]string{
		conf.ShowConsoleProgress.Key: "true", conf.ResourceTimeout.Key: "0", conf.UIEnabled.Key: "true",
	}
}

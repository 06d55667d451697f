package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/shell"
)

func doctorCommand() *cobra.Command {
	var flags driverFlags
	command := &cobra.Command{
		Use:   "doctor [flags]",
		Short: "Check that this machine, and a cluster, can run ferro at full speed",
		Long: "Doctor checks Go, the C compiler and the cache, builds and loads a plugin, and runs a small job.\n" +
			"With --master, that job runs on the cluster. Each failure comes with its remedy, and makes the status 1.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return diagnose(ctx, &flags)
		},
	}
	flags.addTo(command)
	return command
}

func diagnose(ctx context.Context, flags *driverFlags) error {
	options, err := flags.load(map[string]string{conf.AppName.Key: "ferro doctor", conf.ResourceTimeout.Key: "30s"})
	if err != nil {
		return err
	}
	fmt.Println(shell.DescribeBuild())
	status := 0
	report := func(finding interp.Finding) {
		if finding.Err != nil {
			status = exitFailed
		}
		if ctx.Err() == nil {
			printFinding(finding)
		}
	}

	session := interp.New(interp.Options{
		Conf: options.Conf, Stderr: os.Stderr, Notify: func(text string) { fmt.Fprintln(os.Stderr, "note:", text) },
	})
	defer session.Close()
	// The job runs in the tier that lasting work would reach, so that it shows whether the executors can run plugins.
	tier := "interpreted"
	if session.Diagnose(ctx, report) {
		tier = "native"
	}
	flags.sources.Conf = append(flags.sources.Conf, conf.Tier.Key+"="+tier)
	settings, _, err := conf.Load(flags.sources)
	if err != nil {
		return exitError{exitUsage, err}
	}
	report(tryJob(ctx, settings))
	return exitError{status: status}
}

func printFinding(finding interp.Finding) {
	verdict, text := "ok", finding.Detail
	if finding.Err != nil {
		verdict, text = "FAILED", finding.Err.Error()
	} else if finding.Skipped {
		verdict = "skipped"
	}
	heading := fmt.Sprintf("%-8s %-11s ", verdict, finding.Subject)
	indent := "\n" + strings.Repeat(" ", len(heading))
	fmt.Println(heading + strings.ReplaceAll(termtext.EscapeLines(text), "\n", indent))
}

// trialJob has a closure, a shuffle and enough tasks to reach the executors that have come by then.
const (
	trialJob    = "sc.Range(0, 1000, 32).Map(n => KV(n%10, n)).ReduceByKey((a, b) => a + b).Values().Sum()"
	trialAnswer = "499500"
)

func tryJob(ctx context.Context, settings *conf.Conf) interp.Finding {
	finding := interp.Finding{Subject: "job"}
	sc, err := rdd.NewContext(settings, rdd.Options{
		Startup: ctx, Guard: interp.Guard, Connect: connectCluster, Stdout: io.Discard, Stderr: os.Stderr,
	})
	if err != nil {
		finding.Err = err
		return finding
	}
	session := interp.New(interp.Options{Conf: settings, Context: sc, Stderr: os.Stderr})
	switch values, err := session.Run(ctx, "the trial job", trialJob, interp.Cell); {
	case err != nil:
		finding.Err = errors.New(strings.TrimPrefix(session.Explain(err), "error: "))
	case values[0].Text != trialAnswer:
		finding.Err = fmt.Errorf("the answer was %s and not %s; please report this", values[0].Text, trialAnswer)
	default:
		finding.Detail = fmt.Sprintf("a shuffle ran on %s with ferro.tier=%s", sc.Master(), conf.Tier.Get(settings))
	}
	session.Close()
	finding.Err = errors.Join(finding.Err, sc.Stop())
	return finding
}

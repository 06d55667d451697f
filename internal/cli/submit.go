package cli

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ferro/ferro/cluster/kubernetes"
	"github.com/ferro/ferro/cluster/master"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/submit"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/shell"
)

const clusterMode = "cluster"

func isClusterMode(settings *conf.Conf) bool { return conf.DeployMode.Get(settings) == clusterMode }

func submitCommand() *cobra.Command {
	var flags driverFlags
	command := &cobra.Command{
		Use:   "submit --master URL [flags] FILE [ARG...]",
		Short: "Run a script's driver on the cluster",
		Long: "Submit checks and compiles a script, and sends it to the cluster with its imports and --files.\n" +
			"It prints the driver's id, for status, logs and kill, and returns without waiting for the job.",
		Args: needsFile,
		RunE: func(_ *cobra.Command, args []string) error {
			if flags.sources.Flags[conf.DeployMode.Key] == "" {
				flags.sources.Flags[conf.DeployMode.Key] = clusterMode
			}
			return runScript(&flags, args)
		},
	}
	command.Flags().SetInterspersed(false)
	flags.addTo(command)
	return command
}

// connectSubmitter returns the cluster that the master URL names.
func connectSubmitter(ctx context.Context, settings *conf.Conf) (submit.Cluster, error) {
	log := event.NewLogger(os.Stderr, event.Warn)
	switch url := conf.MasterURL.Get(settings); url.Kind {
	case conf.Standalone:
		return submit.Connect(ctx, settings, log)
	case conf.Kubernetes:
		return kubernetes.NewSubmitter(settings, log)
	default:
		return nil, exitError{exitUsage, fmt.Errorf(
			"submitted drivers need a cluster, not %s: give --master spark://HOST:PORT or k8s://HOST:PORT", url)}
	}
}

// withClient connects to the cluster, and calls use.
func withClient(settings *conf.Conf, use func(context.Context, submit.Cluster) error) error {
	ctx := context.Background()
	client, err := connectSubmitter(ctx, settings)
	if err == nil {
		defer client.Close()
		err = use(ctx, client)
	}
	if _, hasStatus := errors.AsType[exitError](err); err != nil && !hasStatus {
		return exitError{exitFailed, err}
	}
	return err
}

func submitScript(options shell.Options, script shell.File, args []string) error {
	return withClient(options.Conf, func(ctx context.Context, client submit.Cluster) error {
		job, err := submit.NewJob(options.Conf, args)
		if err != nil {
			return err
		}
		packed := shell.Pack(ctx, options, script, job)
		if packed == nil {
			return exitError{status: exitFailed}
		}
		var code bytes.Buffer
		if err := gob.NewEncoder(&code).Encode(packed); err != nil {
			return err
		}
		job.Code = code.Bytes()
		status, err := client.Submit(ctx, job)
		if err != nil {
			return err
		}
		fmt.Println(status.Id)
		status, err = client.Settle(ctx, status)
		switch {
		case err != nil:
			return err
		case status.State == master.Submitted:
			fmt.Fprintln(os.Stderr, "note: the driver waits:", termtext.Escape(status.Reason))
		case status.State == master.Failed && status.AppId == "": // What the script itself does is for status to say.
			return fmt.Errorf("the driver failed on %s: %s", status.WorkerHost, status.Reason)
		}
		return nil
	})
}

// askCommand makes a command that asks a cluster about one submitted driver.
func askCommand(use, short string, ask func(context.Context, submit.Cluster, string) error) *cobra.Command {
	var flags confFlags
	command := &cobra.Command{
		Use: use, Short: short,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New(command.Name() + " needs the ID that ferro submit printed")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			settings, err := flags.load()
			if err != nil {
				return err
			}
			return withClient(settings, func(ctx context.Context, c submit.Cluster) error { return ask(ctx, c, args[0]) })
		},
	}
	flags.sources.Flags = map[string]string{}
	command.Flags().Var(settingFlag{conf.MasterURL.Key, flags.sources.Flags}, "master", "the `URL` of the cluster")
	flags.addTo(command)
	return command
}

func statusCommand() *cobra.Command {
	return askCommand("status --master URL ID", "Say what has become of a submitted driver",
		func(ctx context.Context, client submit.Cluster, id string) error {
			return printStatus(client.Status(ctx, id))
		})
}

func killCommand() *cobra.Command {
	return askCommand("kill --master URL ID", "End a submitted driver",
		func(ctx context.Context, client submit.Cluster, id string) error {
			return printStatus(client.Kill(ctx, id))
		})
}

func logsCommand() *cobra.Command {
	var follow bool
	command := askCommand("logs --master URL [-f] ID", "Print what a submitted driver has printed",
		func(ctx context.Context, client submit.Cluster, id string) error {
			return client.Logs(ctx, id, follow, os.Stdout)
		})
	command.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing until the driver has ended")
	return command
}

func printStatus(status *protocol.DriverStatus, err error) error {
	if err != nil {
		return err
	}
	fmt.Println(status.State)
	for _, fact := range [][2]string{
		{"name", status.Name}, {"reason", status.Reason}, {"worker", status.WorkerHost}, {"application", status.AppId},
		{"attempts", fmt.Sprint(status.Attempts)},
	} {
		if fact[1] != "" {
			fmt.Printf("%-12s %s\n", fact[0], termtext.Escape(fact[1]))
		}
	}
	return nil
}

func driverCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "driver",
		Short:  "Run a submitted script; workers and pods start it",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			receive := submit.Receive
			if kubernetes.InDriverPod() {
				receive = kubernetes.ReceiveDriver
			}
			driver, err := receive()
			if err != nil {
				return exitError{exitFailed, err}
			}
			exit := runDriver(driver)
			exit.status = driver.Finish(exit.status)
			return exit
		},
	}
}

func runDriver(driver *submit.Driver) exitError {
	options, script, err := unpack(driver)
	driver.Report(err)
	if err == nil {
		err = driveWith(options, shell.Batch, driver.Args, func(sh *shell.Shell) int { return sh.RunScript(script) })
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit
	}
	return exitError{exitFailed, err}
}

func unpack(driver *submit.Driver) (options shell.Options, script shell.File, err error) {
	var packed shell.Packed
	if err := gob.NewDecoder(bytes.NewReader(driver.Code)).Decode(&packed); err != nil {
		return options, script, err
	}
	driver.Code = nil
	options = shell.Options{Includes: packed.Includes, Bundle: packed.Bundle}
	err = packed.Bundle.CheckBuild()
	if err == nil {
		options.Conf, err = driver.Unpack()
	}
	return options, packed.Script, err
}

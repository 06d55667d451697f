package cli

import (
	"github.com/spf13/cobra"

	"github.com/ferro/ferro/cluster/backend"
	"github.com/ferro/ferro/cluster/kubernetes"
	"github.com/ferro/ferro/cluster/runner"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/run/remote"
)

func connectCluster(settings *conf.Conf, env *compute.Env) (rdd.Cluster, error) {
	if conf.MasterURL.Get(settings).Kind != conf.Kubernetes {
		return backend.New(settings, env, remote.NewDriver())
	}
	manager, err := kubernetes.New(settings, env.Log)
	if err != nil {
		return nil, err
	}
	return backend.NewWith(manager, manager.Security(), settings, env, remote.NewDriver()), nil
}

func executorCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "executor",
		Short:  "Run tasks for a driver; workers and pods start it",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			options := runner.Options{NewCode: remote.NewExecutor, Guard: interp.Guard, IsMarking: interp.IsMarking}
			if err := runner.Main(options); err != nil {
				return exitError{exitFailed, err}
			}
			return nil
		},
	}
}

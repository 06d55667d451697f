package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp/complete"
	"github.com/ferro/ferro/shell"
)

// confFlags are the flags of every command that has settings.
type confFlags struct {
	sources conf.Sources
}

func (f *confFlags) addTo(command *cobra.Command) {
	command.Flags().SortFlags = false
	command.Flags().StringArrayVarP(&f.sources.Conf, "conf", "c", nil, "a setting, as `KEY=VALUE`; may be repeated")
	command.Flags().StringVar(&f.sources.PropertiesFile, "properties-file", "",
		"read settings from `FILE` in place of spark-defaults.conf")
	_ = command.RegisterFlagCompletionFunc("conf", completeSetting) // it fails only for a flag that is not there
}

// load merges the settings and prints the warnings about them.
func (f *confFlags) load() (*conf.Conf, error) {
	settings, warnings, err := conf.Load(f.sources)
	if err != nil {
		return nil, exitError{exitUsage, err}
	}
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "warning:", termtext.Escape(warning))
	}
	return settings, nil
}

func completeSetting(_ *cobra.Command, _ []string, typed string) (keys []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, c := range complete.Settings(typed) {
		keys = append(keys, cobra.CompletionWithDesc(c.Text+"=", c.Detail))
	}
	return keys, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}

// driverFlags are spark-shell's.
type driverFlags struct {
	confFlags
	includes []string
}

// settingFlag is a flag that stands for one setting.
type settingFlag struct {
	key    string
	values map[string]string
}

func (f settingFlag) String() string { return f.values[f.key] }

func (settingFlag) Type() string { return "string" }

func (f settingFlag) Set(value string) error {
	f.values[f.key] = value
	return nil
}

// switchFlag is a settingFlag that takes no value.
type switchFlag struct{ settingFlag }

func (switchFlag) Type() string { return "bool" }

func (f *driverFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	f.sources.Flags = map[string]string{}
	setting := func(name, key, usage string) { flags.Var(settingFlag{key, f.sources.Flags}, name, usage) }
	setting("master", conf.MasterURL.Key,
		"the `URL` of where tasks run, such as local[4] or spark://host:7077 (default local[*])")
	setting("name", conf.AppName.Key, "the application's `NAME`")
	f.confFlags.addTo(command)
	flags.StringArrayVarP(&f.includes, "include", "I",
		nil, "run `FILE` first and keep its names; may be repeated; also -i")
	flags.VarP(flags.Lookup("include").Value, "init", "i", "")
	flags.Lookup("init").Hidden = true
	setting("deploy-mode", conf.DeployMode.Key, "the `MODE`: client, or cluster to run a script's driver on the cluster")
	flags.VarPF(switchFlag{settingFlag{conf.Supervise.Key, f.sources.Flags}}, "supervise", "",
		"start a submitted driver again if it is lost").NoOptDefVal = "true"
	setting("driver-memory",
		conf.DriverMemory.Key, "the driver's memory `SIZE`, such as 4g; under a local master, its tasks' too")
	setting("executor-memory", conf.ExecutorMemory.Key, "each executor's memory `SIZE`")
	setting("executor-cores", conf.ExecutorCores.Key, "give each executor `N` cores")
	setting("total-executor-cores", conf.CoresMax.Key, "take at most `N` cores from the cluster")
	setting("num-executors", conf.ExecutorInstances.Key, "ask Kubernetes for `N` executors (default 2)")
	setting("files", conf.Files.Key, "`PATHS`, with commas between, that tasks find with FilePath")
	setting("packages", conf.Packages.Key, "`MODULES` to import from, each as PATH@VERSION, with commas between")
	_ = command.RegisterFlagCompletionFunc("master", cobra.FixedCompletions(
		strings.Fields("local local[*] spark:// k8s://"), cobra.ShellCompDirectiveNoSpace|cobra.ShellCompDirectiveNoFileComp))
}

// load reads all that the flags name. The defaults are those of the command.
func (f *driverFlags) load(defaults map[string]string) (options shell.Options, err error) {
	f.sources.Defaults = defaults
	options.Conf, err = f.confFlags.load()
	if err == nil {
		options.Includes, err = readFiles(f.includes)
	}
	return options, err
}

func readFiles(paths []string) (files []shell.File, err error) {
	for _, path := range paths {
		file, err := shell.ReadFile(path)
		if err != nil {
			return nil, exitError{exitUsage, err}
		}
		files = append(files, file)
	}
	return files, nil
}

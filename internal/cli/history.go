package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/eventlog"
	"github.com/ferro/ferro/core/ui"
	"github.com/ferro/ferro/interp"
)

func historyCommand() *cobra.Command {
	flags := confFlags{sources: conf.Sources{Flags: map[string]string{}}}
	command := &cobra.Command{
		Use:   "history [flags] [DIR]",
		Short: "Serve the web UI of past applications",
		Long: "History shows the event logs in DIR, or else in " + conf.EventLogDir.Key +
			", and prints the address to open.\n" +
			"An application writes its log when " + conf.EventLogEnabled.Key + " is true.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				flags.sources.Flags[conf.EventLogDir.Key] = args[0]
			}
			settings, err := flags.load()
			if err != nil {
				return err
			}
			return serveHistory(settings)
		},
	}
	command.Flags().Var(settingFlag{conf.UIHost.Key, flags.sources.Flags}, "host",
		"the `ADDRESS` to listen on; any but loopback needs a secret")
	command.Flags().VarP(settingFlag{conf.HistoryPort.Key, flags.sources.Flags}, "port", "p",
		"the `PORT` to listen on; 0 for any (default 18080)")
	flags.addTo(command)
	return command
}

func serveHistory(settings *conf.Conf) error {
	dir := conf.EventLogDir.Get(settings)
	archive, err := eventlog.OpenArchive(dir, settings)
	if err != nil {
		return exitError{exitUsage, err}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	pages, err := listenForPages(settings, conf.HistoryPort.Get(settings))
	if err != nil {
		return exitError{exitFailed, err}
	}
	defer pages.Close()
	pages.Serve(ui.History(archive, dir, interp.Version()))
	fmt.Println(pages.URL())
	<-ctx.Done()
	return nil
}

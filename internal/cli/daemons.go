package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ferro/ferro/cluster/master"
	"github.com/ferro/ferro/cluster/recovery"
	"github.com/ferro/ferro/cluster/recovery/etcd"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/cluster/worker"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/memory"
)

// daemonFlags are those that the master and the worker share.
type daemonFlags struct {
	confFlags
	host      string
	webUIPort int
}

func (f *daemonFlags) addTo(command *cobra.Command, listener string, webUIPort int) {
	command.Flags().StringVar(&f.host, "host",
		transport.Loopback, "the `ADDRESS` that "+listener+" on; any but loopback needs a secret")
	command.Flags().IntVar(&f.webUIPort, "webui-port", webUIPort, "the `PORT` of the web page; 0 for any")
	f.confFlags.addTo(command)
}

// daemon is what a master or a worker runs with.
type daemon struct {
	*daemonFlags
	settings *conf.Conf
	security transport.Security
	log      *event.Logger
	// terminated ends at the first signal.
	terminated context.Context
}

// serve calls run with a context that SIGINT ends, or any signal after SIGTERM.
func (f *daemonFlags) serve(run func(context.Context, daemon) error) error {
	f.sources.Defaults = map[string]string{conf.LogLevel.Key: event.Info.String()}
	settings, err := f.load()
	if err != nil {
		return err
	}
	security, err := transport.LoadSecurity(settings)
	if err == nil {
		err = security.CheckHost(f.host)
	}
	if err != nil {
		return exitError{exitUsage, err}
	}
	level, _ := event.ParseLevel(conf.LogLevel.Get(settings)) // it was checked when it was set
	ctx, terminated := watchSignals()
	if err := run(ctx, daemon{f, settings, security, event.NewLogger(os.Stderr, level), terminated}); err != nil {
		return exitError{exitFailed, err}
	}
	return nil
}

func watchSignals() (stopped, terminated context.Context) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	stopped, stop := context.WithCancel(context.Background())
	terminated, terminate := context.WithCancel(stopped)
	go func() {
		defer terminate()
		defer stop()
		if <-signals == syscall.SIGTERM {
			terminate()
			<-signals
		}
	}()
	return stopped, terminated
}

func masterCommand() *cobra.Command {
	var flags daemonFlags
	var port int
	command := &cobra.Command{
		Use:   "master [flags]",
		Short: "Run the master of a standalone cluster",
		Long:  "Master gives the cores and memory of workers to shells and scripts. It prints the URL to give them.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return flags.serve(func(_ context.Context, d daemon) error { return d.runMaster(d.terminated, port) })
		},
	}
	command.Flags().IntVarP(&port, "port", "p", 7077, "the `PORT` to listen on; 0 for any")
	flags.addTo(command, "it listens", 8080)
	return command
}

func (d daemon) runMaster(ctx context.Context, port int) error {
	store, err := d.openStore()
	if err != nil {
		return err
	}
	m, err := master.Start(d.settings, master.Options{
		Host: d.host, Port: port, Security: d.security, Log: d.log, Store: store,
	})
	if err != nil {
		return err
	}
	defer m.Stop()
	closePages, err := d.servePages(masterSite(d.settings, m), m.SetUIURL)
	if err != nil {
		return err
	}
	defer closePages()
	fmt.Println(m.URL())
	select {
	case <-ctx.Done():
		return nil
	case err := <-m.Failed():
		return err
	}
}

func (d daemon) openStore() (recovery.Store, error) {
	switch conf.RecoveryMode.Get(d.settings) {
	case conf.RecoverFromFilesystem:
		return recovery.OpenFolder(d.settings)
	case conf.RecoverFromEtcd:
		return etcd.Open(d.settings)
	}
	if len(conf.EtcdEndpoints.Get(d.settings)) > 0 || conf.RecoveryDirectory.Get(d.settings) != "" {
		d.log.Warnf("%s is %s, so this master leads by itself and stores nothing; set it to %s or %s",
			conf.RecoveryMode.Key, conf.RecoverNothing, conf.RecoverFromEtcd, conf.RecoverFromFilesystem)
	}
	return nil, nil
}

func workerCommand() *cobra.Command {
	var flags daemonFlags
	var options worker.Options
	var size string
	command := &cobra.Command{
		Use:   "worker [flags] spark://HOST:PORT[,HOST:PORT]",
		Short: "Offer this machine to a master",
		Long: "Worker runs the executors that a master places on this machine, and keeps their logs.\n" +
			"SIGTERM drains it: its executors finish their tasks and hand over their blocks. SIGINT, or a second signal, " +
			"stops it at once.",
		Args: needsMasterURL,
		RunE: func(_ *cobra.Command, args []string) (err error) {
			url, _ := conf.ParseMaster(args[0]) // it has been checked
			options.Masters = url.Addresses
			if options.Cores < 1 {
				return fmt.Errorf("--cores must be at least 1, not %d", options.Cores)
			}
			options.Memory, err = workerMemory(size)
			if err != nil {
				return err
			}
			return flags.serve(func(ctx context.Context, d daemon) error { return d.runWorker(ctx, options) })
		},
	}
	command.Flags().IntVar(&options.Cores, "cores", runtime.GOMAXPROCS(0), "offer `N` cores")
	command.Flags().StringVarP(&size, "memory", "m", "", "offer this `SIZE` of memory, such as 4g (default all but 1g)")
	command.Flags().StringVarP(&options.WorkDir, "work-dir", "d",
		defaultWorkDir(), "keep executors' logs and scratch files in `DIR`")
	flags.addTo(command, "executors listen", 8081)
	return command
}

func needsMasterURL(_ *cobra.Command, args []string) error {
	if len(args) == 1 {
		if url, err := conf.ParseMaster(args[0]); err == nil && url.Kind == conf.Standalone {
			return nil
		}
	}
	return fmt.Errorf("worker needs the URL of its master, such as spark://%s:7077", transport.Loopback)
}

func workerMemory(size string) (int64, error) {
	const gib = 1024 * conf.MiB
	if size == "" {
		return max(2*memory.DefaultBudget()-gib, gib) / conf.MiB * conf.MiB, nil
	}
	bytes, err := conf.ParseSize(size, conf.MiB)
	if err != nil || bytes <= 0 {
		return 0, fmt.Errorf("--memory takes a size such as 512m or 4g, not %q", size)
	}
	return bytes, nil
}

func defaultWorkDir() string {
	if cache, err := os.UserCacheDir(); err == nil {
		return filepath.Join(cache, "ferro", "work")
	}
	return "work"
}

func (d daemon) runWorker(ctx context.Context, options worker.Options) error {
	options.Host, options.Security, options.Log = d.host, d.security, d.log
	w, err := worker.New(d.settings, options)
	if err != nil {
		return err
	}
	closePages, err := d.servePages(workerSite(w), w.SetUIURL)
	if err != nil {
		return err
	}
	defer closePages()
	running, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(d.terminated, func() {
		w.Drain(ctx)
		stop()
	})()
	return w.Run(running)
}

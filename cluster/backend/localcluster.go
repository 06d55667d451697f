package backend

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"sync"

	"github.com/ferro/ferro/cluster/master"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/cluster/worker"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

// localCluster is the Manager for local-cluster[N,cores,memMiB]: a master and workers in the driver, with real executor
// processes.
type localCluster struct {
	*standaloneAppClient
	conf     *conf.Conf
	security transport.Security
	shutDown func()
}

// localSecurity gives a local cluster a random secret, since nobody else needs to join it. Its traffic never leaves
// the machine, so it is encrypted only if the user has asked for that.
func localSecurity(c *conf.Conf, security transport.Security) transport.Security {
	security.Secret, security.Direct = []byte(rand.Text()+rand.Text()), true
	if security.Encryption == transport.BySecret && !conf.Encrypt.IsSet(c) {
		security.Encryption = transport.Plain
	}
	return security
}

func (l *localCluster) Start(
	ctx context.Context, application *protocol.Application, listener Listener,
) (appID string, err error) {
	url := conf.MasterURL.Get(l.conf)
	if application.ExecutorMemory > url.Memory {
		return "", fmt.Errorf("%s has %s for each worker, but each executor needs %s (%s)",
			url, conf.FormatSize(url.Memory), conf.FormatSize(application.ExecutorMemory), conf.ExecutorMemory.Key)
	}
	dir, remove, err := worker.TemporaryWorkDir()
	if err != nil {
		return "", err
	}
	quiet := event.NewLogger(io.Discard, event.Off) // the driver hears of all that matters
	m, err := master.Start(l.conf, master.Options{Security: l.security, Log: quiet})
	if err != nil {
		remove()
		return "", err
	}
	l.masters = []string{m.Address()}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	var workers sync.WaitGroup
	l.shutDown = func() {
		stop()
		workers.Wait()
		m.Stop()
		remove()
	}
	options := worker.Options{
		Masters: l.masters, Cores: url.Cores, Memory: url.Memory, WorkDir: dir, Security: l.security, Log: quiet,
	}
	for i := 0; i < url.Workers && err == nil; i++ {
		err = l.addWorker(running, &workers, options)
	}
	if err == nil {
		appID, err = l.standaloneAppClient.Start(ctx, application, listener)
	}
	if err != nil {
		l.shutDown()
	}
	return appID, err
}

// addWorker returns once the worker has registered, so that the application is spread over all of them.
func (l *localCluster) addWorker(ctx context.Context, workers *sync.WaitGroup, options worker.Options) error {
	w, err := worker.New(l.conf, options)
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	workers.Go(func() { ended <- w.Run(ctx) })
	select {
	case <-w.Registered():
		return nil
	case err := <-ended:
		return err
	}
}

func (l *localCluster) Stop() {
	l.standaloneAppClient.Stop()
	l.shutDown()
}

package kubernetes

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

// watch tells the fleet of its pods until ctx ends. Each round lists them and then follows their changes for a while,
// which makes up for a watch that has gone silent. An informer would never report a pod that came and went between two
// lists.
func (m *Manager) watch(ctx context.Context) {
	for failures := 0; ctx.Err() == nil; transport.Pause(ctx, transport.Backoff(failures)) {
		began := time.Now()
		err := m.watchOnce(ctx)
		failures++
		if err == nil && time.Since(began) > time.Second {
			failures = 0
		}
		if err != nil && ctx.Err() == nil {
			m.watching.Store(false)
			m.post(func(f *fleet) { f.outage = obstacle{"API server", err.Error() + ". Running executors carry on"} })
		}
	}
}

func (m *Manager) watchOnce(ctx context.Context) error {
	asked := time.Now()
	list, err := m.api.listPods(ctx, m.blueprint.selector())
	if err != nil {
		return err
	}
	m.post(func(f *fleet) { f.listed(list.Items, asked) })
	ctx, cancel := context.WithTimeout(ctx, max(conf.KubePollingInterval.Get(m.conf), time.Second))
	defer cancel()
	changes, err := m.api.watchPods(ctx, m.blueprint.selector(), list.ResourceVersion)
	if err != nil {
		return err
	}
	defer changes.Stop()
	m.watching.Store(true)
	m.post(func(f *fleet) { f.outage = obstacle{} })
	for change := range changes.ResultChan() {
		pod, ok := change.Object.(*corev1.Pod)
		if !ok {
			break // an error, such as that the list is too old by now, which the next round cures or meets again
		}
		m.post(func(f *fleet) { f.changed(pod, change.Type == watch.Deleted) })
	}
	return nil
}

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// The images that the node has. A pod of the second has an address that leads nowhere.
const (
	image            = "ferro:dev"
	unreachableImage = "ferro:unreachable"
)

// forcedGrace is what a kubelet allows a container whose pod is deleted by force.
const forcedGrace = 2 * time.Second

// stopOrder tells a pod's container to stop, because the pod is deleted or is past its deadline.
type stopOrder struct {
	grace      time.Duration
	isDeletion bool
}

// runNode stands in for the scheduler and a kubelet. It runs each pod's first container as a process, on a loopback
// address of its own. It has no labels, and takes a SIGKILL that it did not send to be the kernel's, for lack of
// memory.
func (n *namespace) runNode() {
	ctx, stop := context.WithCancel(context.Background())
	n.addNode(ctx)
	// From any version: the server cannot watch from the latest with an etcd as old as conda-forge's.
	changes, err := n.open(ctx, "GET", n.path("pods?watch=true&resourceVersion=0&labelSelector=spark-role"), nil)
	must(n.t, err)
	var running sync.WaitGroup
	n.t.Cleanup(func() {
		stop()
		running.Wait()
	})
	running.Go(func() {
		defer changes.Close()
		orders := map[string]chan stopOrder{}
		for decoder := json.NewDecoder(changes); ; {
			var change struct {
				Type   string
				Object corev1.Pod
			}
			if err := decoder.Decode(&change); err != nil {
				if ctx.Err() == nil {
					n.t.Errorf("the node's watch ended: %v", err)
				}
				return
			}
			switch pod := &change.Object; {
			case change.Type == "ADDED":
				stops, on := make(chan stopOrder, 32), n.node.Load()
				orders[pod.Name] = stops
				running.Go(func() { n.runPod(on, pod, stops) })
			case change.Type == "DELETED":
				orders[pod.Name] <- stopOrder{forcedGrace, true}
			case pod.DeletionGracePeriodSeconds != nil:
				grace := max(time.Duration(*pod.DeletionGracePeriodSeconds)*time.Second, forcedGrace)
				orders[pod.Name] <- stopOrder{grace, true}
			case pod.Spec.ActiveDeadlineSeconds != nil: // The only deadline that ferro gives has already passed.
				orders[pod.Name] <- stopOrder{grace: time.Duration(*pod.Spec.TerminationGracePeriodSeconds) * time.Second}
			}
		}
	})
}

// runPod ignores the errors of its calls, since the pod may be deleted at any time.
func (n *namespace) runPod(on *node, pod *corev1.Pod, stops <-chan stopOrder) {
	ctx, path, container := on.life, n.path("pods/"+pod.Name), pod.Spec.Containers[0]
	report := func(status corev1.PodStatus) {
		_ = n.call(ctx, "PATCH", path+"/status", map[string]any{"status": status}, nil)
	}
	if len(pod.Spec.NodeSelector) > 0 {
		report(corev1.PodStatus{Conditions: []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable,
			Message: "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector.",
		}}})
		return
	}
	if n.call(ctx, "POST", path+"/binding",
		corev1.Binding{ObjectMeta: pod.ObjectMeta, Target: corev1.ObjectReference{Name: on.name}}, nil) != nil {
		return
	}
	pod.Status.PodIP = loopbackAddress()
	published := pod.Status.PodIP
	reportContainer := func(phase corev1.PodPhase, state corev1.ContainerState, ready bool) {
		report(corev1.PodStatus{Phase: phase, PodIP: published, ContainerStatuses: []corev1.ContainerStatus{
			{Name: container.Name, Image: container.Image, State: state, Ready: ready},
		}})
	}
	deleted := false
	switch container.Image {
	case unreachableImage:
		published = loopbackAddress()
		fallthrough
	case image:
		var exit corev1.ContainerStateTerminated
		exit, deleted = n.runContainer(ctx, pod, stops, func(ready bool) {
			reportContainer(corev1.PodRunning, corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}, ready)
		})
		phase := corev1.PodFailed
		if exit.ExitCode == 0 {
			phase = corev1.PodSucceeded
		}
		reportContainer(phase, corev1.ContainerState{Terminated: &exit}, false)
	default:
		reportContainer(corev1.PodPending,
			corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ErrImagePull", Message: "not found"}}, false)
	}
	for !deleted && ctx.Err() == nil {
		select {
		case order := <-stops:
			deleted = order.isDeletion
		case <-ctx.Done():
		}
	}
	_ = n.call(ctx, "DELETE", path+"?gracePeriodSeconds=0", nil, nil)
}

func loopbackAddress() string {
	return fmt.Sprintf("127.%d.%d.%d", 1+rand.N(250), rand.N(256), 1+rand.N(250))
}

func (n *namespace) runContainer(
	ctx context.Context, pod *corev1.Pod, stops <-chan stopOrder, running func(ready bool),
) (_ corev1.ContainerStateTerminated, deleted bool) {
	container, dir := pod.Spec.Containers[0], filepath.Join(n.dir, pod.Name)
	program := container.Command[0]
	if program == "ferro" {
		program = binary
	}
	life, kill := context.WithCancel(ctx)
	defer kill()
	words, log := slices.Concat([]string{program}, container.Command[1:], container.Args), &containerLog{}
	n.logs.Store(pod.Name, log)
	var mountErr error
	if pod.Labels["spark-role"] == "driver" {
		words, mountErr = n.withVolumes(ctx, pod, words)
	}
	process := exec.CommandContext(life, words[0], words[1:]...)
	process.Dir, process.Stdout, process.Stderr = dir, log, log
	variables, err := n.environment(ctx, pod)
	process.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir, "GORACE=atexit_sleep_ms=0"},
		variables...)
	if err = errors.Join(err, mountErr, os.Mkdir(dir, 0o700)); err == nil {
		err = process.Start()
	}
	if err != nil {
		return corev1.ContainerStateTerminated{ExitCode: 128, Reason: "StartError", Message: err.Error()}, false
	}
	exited := make(chan error, 1)
	go func() { exited <- process.Wait() }()
	running(false)
	var probes <-chan time.Time
	if container.StartupProbe != nil {
		probes = time.Tick(200 * time.Millisecond)
	}
	for isStopping := false; ; {
		select {
		case <-probes:
			if probe := container.StartupProbe.HTTPGet; statusOf(fmt.Sprintf("http://%s:%s%s",
				pod.Status.PodIP, &probe.Port, probe.Path)) == http.StatusOK {
				probes = nil
				running(true)
			}
		case order := <-stops:
			if !isStopping {
				_ = process.Process.Signal(syscall.SIGTERM) // it may have just exited
			}
			isStopping, deleted = true, deleted || order.isDeletion
			time.AfterFunc(order.grace, kill)
		case <-exited:
			exit := corev1.ContainerStateTerminated{ExitCode: int32(process.ProcessState.ExitCode()), Message: log.String()}
			if exit.ExitCode < 0 {
				if exit.ExitCode = 137; life.Err() == nil {
					exit.Reason = "OOMKilled"
				}
			}
			return exit, deleted
		}
	}
}

func statusOf(url string) int {
	response, err := (&http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}).Get(url)
	if err != nil {
		return 0
	}
	response.Body.Close()
	return response.StatusCode
}

func (n *namespace) environment(ctx context.Context, pod *corev1.Pod) (variables []string, err error) {
	fields := map[string]string{
		"status.podIP": pod.Status.PodIP, "metadata.name": pod.Name, "metadata.namespace": pod.Namespace,
	}
	host, port, _ := net.SplitHostPort(strings.TrimPrefix(n.url, "https://"))
	variables = []string{"KUBERNETES_SERVICE_HOST=" + host, "KUBERNETES_SERVICE_PORT=" + port}
	for name, value := range pod.Labels {
		fields["metadata.labels['"+name+"']"] = value
	}
	for _, variable := range pod.Spec.Containers[0].Env {
		value := strings.ReplaceAll(variable.Value, "$$", "$")
		switch from := variable.ValueFrom; {
		case from != nil && from.FieldRef != nil:
			value = fields[from.FieldRef.FieldPath]
		case from != nil:
			var secret corev1.Secret
			if err := n.call(ctx, "GET", n.path("secrets/"+from.SecretKeyRef.Name), nil, &secret); err != nil {
				return nil, err
			}
			value = string(secret.Data[from.SecretKeyRef.Key])
		}
		variables = append(variables, variable.Name+"="+value)
	}
	return variables, nil
}

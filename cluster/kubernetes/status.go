package kubernetes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/conf"
)

// obstacle is what keeps an executor from starting. The user is warned once of each kind, however many pods meet it.
type obstacle struct{ kind, text string }

// ending is how an executor ended.
type ending struct {
	state  protocol.ExecutorState
	reason string
}

// podStatus reads what Kubernetes says of an executor's or a driver's pod.
type podStatus struct {
	*corev1.Pod
	container string // The one that runs ferro.
}

func (p podStatus) role() *role {
	if p.Labels[roleLabel] == driverRole.name {
		return driverRole
	}
	return executorRole
}

func (p podStatus) main() (status corev1.ContainerStatus) {
	for _, each := range p.Status.ContainerStatuses {
		if each.Name == p.container {
			return each
		}
	}
	return status
}

func (p podStatus) isOver() bool {
	return p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
}

func (p podStatus) resources() corev1.ResourceRequirements {
	for _, container := range p.Spec.Containers {
		if container.Name == p.container {
			return container.Resources
		}
	}
	return corev1.ResourceRequirements{}
}

func (p podStatus) condition(kind corev1.PodConditionType) (condition corev1.PodCondition) {
	for _, each := range p.Status.Conditions {
		if each.Type == kind {
			return each
		}
	}
	return condition
}

// obstacle returns what keeps the pod from starting, or the zero value if it is starting normally.
func (p podStatus) obstacle() obstacle {
	if scheduled := p.condition(corev1.PodScheduled); scheduled.Reason == corev1.PodReasonUnschedulable {
		needs := p.resources().Requests
		return obstacle{"unschedulable", fmt.Sprintf(
			"no node can take %s, which needs %s CPU and %s of memory (%s). Unless nodes are being added, "+
				"lower %s or %s, or check the node selector",
			p.role().pod, needs.Cpu(), needs.Memory(), oneLine(scheduled.Message), p.role().coresKey, p.role().memoryKey)}
	}
	for _, container := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		waiting := container.State.Waiting
		if waiting == nil {
			continue
		}
		switch said := oneLine(cmp.Or(waiting.Message, waiting.Reason)); waiting.Reason {
		case "", "ContainerCreating", "PodInitializing":
		case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName":
			return obstacle{"image", fmt.Sprintf("the image %s cannot be pulled (%s). Check %s and, for a private registry, %s",
				container.Image, said, conf.KubeImage.Key, conf.KubePullSecrets.Key)}
		default:
			return obstacle{"container", fmt.Sprintf("the container %s of pod %s cannot start (%s). Check the image and %s",
				container.Name, p.Name, said, p.role().template.Key)}
		}
	}
	return obstacle{}
}

// ending returns how the process ended. It reports false while the process runs or may yet start.
func (p podStatus) ending() (ending, bool) {
	exit := p.main().State.Terminated
	switch {
	case exit == nil && !p.isOver():
		return ending{}, false
	case exit != nil && exit.Reason == "OOMKilled":
		limit := p.resources().Limits
		return ending{protocol.ExecutorState_EXITED, fmt.Sprintf(
			"it ran out of memory: its pod went over its limit of %s. %s, or raise %s; "+
				"%s is the room for what your code allocates itself",
			limit.Memory(), p.role().useLessMemory, p.role().memoryKey, p.role().overhead.Key)}, true
	case p.DeletionTimestamp != nil:
		return p.deletion(), true
	case p.Status.Reason != "": // the node evicted or refused it
		return ending{protocol.ExecutorState_FAILED,
			fmt.Sprintf("its node gave up its pod (%s): %s", p.Status.Reason, oneLine(p.Status.Message))}, true
	case exit != nil && exit.Reason == "StartError":
		return ending{protocol.ExecutorState_FAILED,
			fmt.Sprintf("its container could not be started (%s). The image must have ferro on its PATH",
				oneLine(exit.Message))}, true
	case exit != nil:
		return ending{protocol.ExecutorState_EXITED, "it " + describeExit(exit)}, true
	}
	for _, container := range p.Status.InitContainerStatuses {
		if exit := container.State.Terminated; exit != nil && exit.ExitCode != 0 {
			return ending{protocol.ExecutorState_FAILED,
				fmt.Sprintf("its init container %s %s", container.Name, describeExit(exit))}, true
		}
	}
	return ending{protocol.ExecutorState_FAILED, "its pod ended before it ran"}, true
}

func (p podStatus) deletion() ending {
	reason := "its pod was deleted"
	if why := p.condition(corev1.DisruptionTarget).Message; why != "" {
		reason += " (" + oneLine(why) + ")"
	}
	return ending{protocol.ExecutorState_LOST, reason}
}

// describeExit quotes the end of the log, which is the exit's message: the headline of a crash or an error if it has
// one, and else its last line.
func describeExit(exit *corev1.ContainerStateTerminated) string {
	var last string
	for line := range strings.Lines(strings.TrimSpace(exit.Message)) {
		last = ": " + oneLine(line)
		if strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "panic: ") ||
			strings.HasPrefix(line, "error: ") {
			break
		}
	}
	return fmt.Sprintf("exited with code %d%s", exit.ExitCode, last)
}

func oneLine(text string) string {
	return strings.TrimSuffix(strings.Join(strings.Fields(protocol.Text(text)), " "), ".")
}

package kubernetes

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// These are the reports of a kubelet that the end-to-end tests' node never makes.
func TestWhatAPodsStatusMeans(t *testing.T) {
	for pod, want := range map[string]string{
		`status: {containerStatuses: [{name: executor, state: {waiting: {reason: ContainerCreating}}}]}`: "",

		`status: {phase: Running, containerStatuses: [{name: sidecar,
			state: {terminated: {exitCode: 1}}}, {name: executor, state: {running: {}}}]}`: "",

		`status: {initContainerStatuses: [{name: fetch, image: tools,
			state: {waiting: {reason: ImagePullBackOff}}}]}`: "the image tools cannot be pulled (ImagePullBackOff)",

		`status: {containerStatuses: [{name: executor,
			state: {waiting: {reason: CreateContainerConfigError, message: 'secret "keys" not found'}}}]}`: "" +
			`cannot start (secret "keys" not found)`,

		`status: {phase: Failed, reason: Evicted,
			message: "The node was low on resource: memory. "}`: "" +
			"FAILED: its node gave up its pod (Evicted): The node was low on resource: memory",

		`status: {phase: Failed, initContainerStatuses: [{name: fetch,
			state: {terminated: {exitCode: 7}}}]}`: "FAILED: its init container fetch exited with code 7",

		`status: {phase: Running, containerStatuses: [{name: executor,
			state: {terminated: {exitCode: 2, message: "log\nfatal error: concurrent map writes\n\ngoroutine 1"}}}]}`: "" +
			"EXITED: it exited with code 2: fatal error: concurrent map writes",

		`{metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"},
			status: {phase: Failed, conditions: [{type: DisruptionTarget, message: preempted}]}}`: "" +
			"LOST: its pod was deleted (preempted)",
	} {
		status := podStatus{&corev1.Pod{}, "executor"}
		if err := yaml.UnmarshalStrict([]byte(pod), status.Pod); err != nil {
			t.Fatal(err)
		}
		got := status.obstacle().text
		if how, over := status.ending(); over {
			got = fmt.Sprintf("%v: %s", how.state, how.reason)
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\nmeans %q, want %q", pod, got, want)
		}
	}
}

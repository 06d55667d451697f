package kubernetes

import (
	"encoding/json"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/ferro/ferro/core/conf"
)

func podOf(t *testing.T, text string) *corev1.Pod {
	pod := &corev1.Pod{}
	if err := yaml.UnmarshalStrict([]byte(text), pod); err != nil {
		t.Fatal(err)
	}
	return pod
}

func TestRestrictedDefaultsFillEachUnsetField(t *testing.T) {
	const dropAll, noEscalation = `{"capabilities":{"drop":["ALL"]},`, `"allowPrivilegeEscalation":false}`
	for template, want := range map[string]string{
		`{}`:                  dropAll + `"runAsNonRoot":true,` + noEscalation,
		`{capabilities: {}}`:  dropAll + `"runAsNonRoot":true,` + noEscalation,
		`{privileged: false}`: dropAll + `"privileged":false,"runAsNonRoot":true,` + noEscalation,
		`{runAsUser: 0}`:      dropAll + `"runAsUser":0,` + noEscalation,
		`{capabilities: {add: [NET_BIND_SERVICE]}}`: `{"capabilities":{"add":["NET_BIND_SERVICE"],"drop":["ALL"]},` +
			`"runAsNonRoot":true,` + noEscalation,
		`{privileged: true, runAsUser: 0}`: `{"privileged":true,"runAsUser":0}`,
	} {
		pod := podOf(t, `spec: {securityContext: {fsGroup: 7}, containers: [{securityContext: `+template+`}]}`)
		(&blueprint{conf: conf.New(), role: executorRole, pod: pod, main: &pod.Spec.Containers[0]}).confine()
		got, _ := json.Marshal(pod.Spec.Containers[0].SecurityContext)
		if string(got) != want || pod.Spec.SecurityContext.SeccompProfile == nil {
			t.Errorf("%s became %s in %v, want %s", template, got, pod.Spec.SecurityContext, want)
		}
	}
}

func TestExecutorsGetTheImageOfFerrosOwnContainer(t *testing.T) {
	const (
		sidecar = `{name: proxy, image: ferro.test/envoy}, `
		mounts  = "7 6 8:1 /var/lib/kubelet/pods/u1/containers/main/0a1b /dev/termination-log rw - ext4 /dev/sda1 rw\n"
	)
	for _, c := range []struct{ metadata, containers, want string }{
		{``, `{name: main, image: tools}`, "tools"},
		{`uid: u1`, `{name: other, image: ferro}, {name: main, image: tools}`, "tools"},
		{``, sidecar + `{name: main, image: tools, command: [/bin/ferro]}`, "tools"},
		{``, sidecar + `{name: main, image: "team/ferro:1"}`, "team/ferro:1"},
		{`annotations: {` + defaultContainerAnnotation + `: main}`, sidecar + `{name: main, image: tools}`, "tools"},
		{``, sidecar + `{name: main, image: tools}`, ""},
	} {
		pod := podOf(t, `{metadata: {`+c.metadata+`}, spec: {containers: [`+c.containers+`]}}`)
		if got := ownImage(pod, mounts); got != c.want {
			t.Errorf("%s: got %q, want %q", c.containers, got, c.want)
		}
	}
}

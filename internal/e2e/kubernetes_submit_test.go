//go:build linux

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// TestKubernetesRunsSubmittedJobs has Kubernetes' own controllers make, evict, replace and collect the drivers' pods.
func TestKubernetesRunsSubmittedJobs(t *testing.T) {
	skipIfShort(t, "it waits for Kubernetes' controllers")
	needsMountNamespaces(t)
	server := startAPIServer(t)
	serve(t, "FERRO_TEST_KUBE_CONTROLLER_MANAGER", "kube-controller-manager", "--secure-port=0", "--leader-elect=false",
		"--controllers=job,garbagecollector,podgc,nodelifecycle,taint-eviction-controller",
		"--node-startup-grace-period=1h", "--kubeconfig", // The stand-in nodes send no heartbeats.
		writeFile(t, "kubeconfig", fmt.Sprintf(`{current-context: c, contexts: [{name: c, context: {cluster: c, user: c}}],
			clusters: [{name: c, cluster: {server: %q, certificate-authority: %q}}], users: [{name: c, user: {token: %q}}]}`,
			server.url, server.ca, adminToken)))
	for name, test := range map[string]func(*testing.T, *submitter){
		"code and files":  aJobOutlivesItsSubmitter,
		"a lost node":     aSupervisedJobOutlivesItsNode,
		"a deleted pod":   aJobThatIsNotSupervisedIsLost,
		"failing scripts": aFailedJobIsNotStartedAgain,
		"kill":            aKilledJobKeepsItsLog,
		"refusals":        aRefusedJobLeavesNothing,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := server.newNamespace(t)
			n.apply(read(t, "deploy/kubernetes/submitter.yaml"))
			n.kubeconfig = n.kubeconfigOf("ferro-submitter")
			s := &submitter{n, t.TempDir(), filepath.Join(t.TempDir(), "gate")}
			s.save("job.ferro", gatedJob)
			test(t, s)
		})
	}
}

// submitter is a laptop that has only the shipped submitter's Role. Its job.ferro waits for the gate.
type submitter struct {
	*namespace
	laptop, gate string
}

func (s *submitter) save(name, content string) {
	must(s.t, os.MkdirAll(filepath.Dir(filepath.Join(s.laptop, name)), 0o700))
	write(s.t, filepath.Join(s.laptop, name), content)
}

func (s *submitter) try(args ...string) outcome {
	small := append(with("ferro.tier=interpreted", "spark.executor.instances=1"), args...)
	return run(s.ferro(s.t, s.laptop, append([]string{"submit"}, small...)...))
}

func (s *submitter) submit(args ...string) (id string) {
	s.t.Helper()
	got := s.try(args...)
	if id = strings.TrimSpace(got.stdout); id == "" {
		s.t.Fatalf("submit ended with %v: %s", got.err, got.stderr)
	}
	return id
}

func (s *submitter) ask(args ...string) outcome { return run(s.ferro(s.t, s.dir, args...)) }

func (s *submitter) follow(id string) *shell {
	return s.startShell(s.ferro(s.t, s.dir, "logs", "-f", id))
}

func (s *submitter) expectStatus(id, state string, facts ...string) {
	s.t.Helper()
	got := s.ask("status", id)
	for _, fact := range append(facts, state) {
		if !strings.HasPrefix(got.stdout, state+"\n") || !strings.Contains(got.stdout, fact) {
			s.t.Errorf("the status is not %s with %q:\n%s%s", state, fact, got.stdout, got.stderr)
		}
	}
}

func (s *submitter) driverPods() []corev1.Pod {
	var list corev1.PodList
	must(s.t, s.call(s.t.Context(), "GET", s.path("pods?labelSelector=spark-role=driver"), nil, &list))
	return list.Items
}

func (s *submitter) expectNoSecrets() {
	s.t.Helper()
	eventually(s.t, func() error { return unless(len(s.secrets()) == 0, "%d Secrets are left", len(s.secrets())) })
}

func aJobOutlivesItsSubmitter(t *testing.T, s *submitter) {
	noise := make([]byte, 3<<19) // It takes more than one Secret.
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	s.save("noise", string(noise))
	s.save("go.mod", "module example.com/team\ngo 1.24\n")
	s.save("shout/shout.go", "package shout\nfunc Twice[T any](x T) []T { return []T{x, x} }\n")
	s.save("lib/lib.ferro", "func size(s string) int { return len(s) }")
	s.save("data/words.txt", "a\nbcd\n")
	s.save("pod.yaml", "spec: {containers: [{name: main, env: [{name: FROM, value: template}]}]}")
	s.save("job.ferro", "import \"./lib/lib.ferro\"\nimport \"example.com/team/shout\"\n"+gatedJob+
		`fmt.Println(sc.TextFile("data").FlatMap(w => shout.Twice(w)).Map(size).Sum(), os.Getenv("PRICE"))
		fmt.Println(sc.Range(0, 1, 1).Map(x => {
			noise, _ := os.ReadFile(FilePath("noise"))
			return fmt.Sprint(len(noise), os.Getenv("FROM"))
		}).First())`)
	// With that PATH the driver has no Go, so only the submitter's compiled code can run the package.
	id := s.submit(append(with("ferro.tier=auto", ".driverEnv.PATH=/usr/bin:/bin", ".driverEnv.PRICE=$(HOME)",
		".driver.label.team=a", ".executor.podTemplateFile=pod.yaml", "spark.my.key=hunter2"),
		"--driver-memory", "4g", "--files", "data,noise", "job.ferro", s.gate)...)
	must(t, os.RemoveAll(s.laptop))
	following := s.follow(id)
	following.await("began")
	s.expectStatus(id, "RUNNING", "job.ferro", s.node.Load().name, "attempts     1")
	pod := s.driverPods()[0]
	if pod.Labels["team"] != "a" || pod.Spec.Containers[0].Resources.Limits.Memory().String() != "4505Mi" ||
		strings.Contains(pod.String(), "hunter2") || strings.Contains(pod.String(), s.gate) {
		t.Errorf("the driver's pod is %v", pod)
	}
	write(t, s.gate, "")
	must(t, following.cmd.Wait())
	const want = "began job.ferro 9\nended 5\n8 $(HOME)\n1572864template\n"
	if following.String() != want {
		t.Errorf("logs -f printed %q, want %q", following, want)
	}
	s.ask("logs", id).expect(t, want)
	s.ask("kill", id)
	s.expectStatus(id, "FINISHED", "attempts     1")
	s.expectNoSecrets()
}

func aSupervisedJobOutlivesItsNode(t *testing.T, s *submitter) {
	id := s.submit("--supervise", "job.ferro", s.gate)
	following := s.follow(id)
	following.await("began")
	dead := s.node.Load()
	s.addNode(t.Context())
	dead.fail()
	must(t, s.call(t.Context(), "PATCH", "/api/v1/nodes/"+dead.name, map[string]any{"spec": corev1.NodeSpec{
		Taints: []corev1.Taint{{Key: corev1.TaintNodeOutOfService, Effect: corev1.TaintEffectNoExecute}},
	}}, nil))
	following.await("attempt 2, on " + s.node.Load().name)
	write(t, s.gate, "")
	must(t, following.cmd.Wait())
	if log := following.String(); strings.Count(log, "began") != 2 || !strings.HasSuffix(log, "9\nended 5\n") {
		t.Errorf("the two attempts printed:\n%s", log)
	}
	s.expectStatus(id, "FINISHED", "attempts     2")
	s.expectNoSecrets()
}

func aJobThatIsNotSupervisedIsLost(t *testing.T, s *submitter) {
	id := s.submit("job.ferro", s.gate)
	following := s.follow(id)
	following.await("began")
	must(t, s.call(t.Context(), "DELETE", s.path("pods/"+s.driverPods()[0].Name), nil, nil))
	must(t, following.cmd.Wait())
	s.expectStatus(id, "FAILED", "not submitted with --supervise", "its pod was deleted")
}

func aFailedJobIsNotStartedAgain(t *testing.T, s *submitter) {
	for script, reason := range map[string]string{
		`fmt.Println("no luck"); os.Exit(3)`: "exited with code 3: no luck",
		`os.Exit(143)`:                       "the script exited with code 143",
	} {
		s.save("bad.ferro", script)
		id := s.submit("--supervise", "bad.ferro")
		must(t, s.follow(id).cmd.Wait())
		s.expectStatus(id, "FAILED", reason, "attempts     1")
	}
	// The driver's pod has a /var/run of its own.
	id := s.submit("--supervise", "job.ferro", glob(t, "/var/run/*")[0])
	must(t, s.follow(id).cmd.Wait())
	s.expectStatus(id, "FAILED", "is on the submitter's machine, and not in the driver's pod")
	s.expectNoSecrets()
}

func aKilledJobKeepsItsLog(t *testing.T, s *submitter) {
	id := s.submit("--supervise", "job.ferro", s.gate)
	following := s.follow(id)
	following.await("began")
	s.ask("kill", id)
	s.expectStatus(id, "KILLED")
	must(t, following.cmd.Wait())
	if log := s.ask("logs", id); !strings.Contains(log.stdout, "stopped by a signal") || len(s.driverPods()) != 1 {
		t.Errorf("%d pods, and the log is %+v", len(s.driverPods()), log)
	}

	waiting := s.try("-c", "spark.kubernetes.driver.container.image=ferro:typo", "job.ferro", s.gate)
	id = strings.TrimSpace(waiting.stdout)
	eventually(t, func() error {
		status := s.ask("status", id).stdout
		return unless(strings.Contains(status, "the image ferro:typo cannot be pulled"), "the status is %s", status)
	})
	s.ask("kill", id)
	s.expectStatus(id, "KILLED")
	eventually(t, func() error { return unless(len(s.driverPods()) == 1, "the waiting pod is still there") })
	s.expectNoSecrets()
}

func aRefusedJobLeavesNothing(t *testing.T, s *submitter) {
	for setting, want := range map[string]string{
		".container.image=": "drivers on Kubernetes need an image",
		".authenticate.driver.serviceAccountName=nobody": `serviceaccount "nobody" not found`,
		".executor.label.team=not a label":               "cannot create an executor's pod",
		".namespace=default":                             "deploy/kubernetes/submitter.yaml",
	} {
		if got := s.try(append(with(setting), "job.ferro")...); got.err == nil || !strings.Contains(got.stderr, want) {
			t.Errorf("with %s: %+v, want %q", setting, got, want)
		}
	}
	// The quota lets the Job be made, and then refuses its Secret.
	s.apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: few}, spec: {hard: {secrets: "0"}}}`)
	full := corev1.ResourceList{corev1.ResourceSecrets: {}}
	must(t, s.call(t.Context(), "PATCH", s.path("resourcequotas/few/status"),
		map[string]any{"status": corev1.ResourceQuotaStatus{Hard: full, Used: full}}, nil))
	if got := s.try("job.ferro"); !strings.Contains(got.stderr, "cannot create a Secret for the job's code") {
		t.Errorf("with no quota for Secrets: %+v", got)
	}
	var left batchv1.JobList
	must(t, s.call(t.Context(), "GET", "/apis/batch/v1/namespaces/"+s.name+"/jobs", nil, &left))
	if got := s.ask("status", "driver-0"); len(left.Items) > 0 || !strings.Contains(got.stderr, "has no driver driver-0") {
		t.Errorf("%d Jobs are left, and an unknown id gives %+v", len(left.Items), got)
	}
}

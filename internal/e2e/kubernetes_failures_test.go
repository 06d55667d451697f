package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

// expectFailure runs a job that must fail with these words, and with nothing of client-go's own logging.
func (n *namespace) expectFailure(job string, settings []string, words ...string) {
	n.t.Helper()
	got := run(n.ferro(n.t, n.dir, append(with(settings...), "-c", "ferro.tier=interpreted", "-e", job)...))
	n.t.Log(got.stderr)
	for _, want := range words {
		if got.err == nil || !strings.Contains(got.stderr, want) || strings.Contains(got.stderr, ".go:") {
			n.t.Errorf("with %q it ended with %v, and should have said %q", settings, got.err, want)
		}
	}
}

func refusalsAtStart(t *testing.T, n *namespace) {
	template := func(content string) string { return ".executor.podTemplateFile=" + writeFile(t, "pod.yaml", content) }
	for want, settings := range map[string][]string{
		`permission denied (User "system:serviceaccount:` + n.name +
			`:default" cannot create resource "pods"`: {".authenticate.oauthToken=" + n.token("default")},

		"Choose another namespace with spark.kubernetes.namespace": {".namespace=default"},
		"there is no such namespace": {".namespace=missing",
			".authenticate.oauthTokenFile=" + writeFile(t, "token", adminToken+"\n")},
		"the credentials are missing, wrong or expired": {".authenticate.oauthToken=stale"},
		"is not trusted": {".context=other"},
		`it has no context "tset", only ["other" "test"]`: {".context=tset"},
		"cannot be reached": {"spark.master=k8s://" + freeAddress(t).String()},
		"need an image: set spark.kubernetes.container.image": {".container.image="},
		`pods "nobody" not found`:                             {".driver.pod.name=nobody"},
		`Invalid value: "no spaces"`:                          {".executor.label.team=no spaces"},
		"spark-role cannot be set":                            {".executor.label.spark-role=mine"},
		`request.cores cannot be "half"`:                      {".executor.request.cores=half"},
		"takes SECRET:KEY":                                    {".executor.secretKeyRef.KEY=keys"},
		"volumes.nfs.data: it needs a mount.path":             {".executor.volumes.nfs.data.options.path=/"},
		"too few for an executor of 2 cores":                  {"spark.cores.max=1", "spark.executor.cores=2"},
		"set spark.network.crypto.enabled instead":            {"spark.ssl.rpc.enabled=true"},
		"is a Deployment, not a Pod":                          {template("{kind: Deployment, spec: {replicas: 1}}")},
		`unknown field "tolerationz"`:                         {template("spec: {tolerationz: []}")},
		"violates PodSecurity":                                {template("spec: {hostNetwork: true}")},
	} {
		n.expectFailure("1", settings, want)
	}
	n.expectEmpty()
}

func obstaclesReachThePrompt(_ *testing.T, n *namespace) {
	for setting, words := range map[string][]string{
		".node.selector.gpu=yes": {"no node can take an executor's pod, " +
			"which needs 1 CPU and 1408Mi of memory (0/1 nodes are available", "check the node selector"},
		".container.image=ferro:typo": {"the image ferro:typo cannot be pulled (not found). Check " +
			"spark.kubernetes.container.image"},
		".container.image=" + unreachableImage: {"is running, but the driver cannot connect to the executor at 127.",
			"run it in a pod"},
	} {
		s := n.shell(with(setting, "spark.starvation.timeout=100ms")...)
		s.await(words...) // with no job yet
		if count := strings.Count(s.String(), words[0]); count != 1 {
			n.t.Errorf("it warned %d times", count)
		}
		s.enter(sumTo100)
		s.await("tasks have waited")
		eventually(n.t, func() error {
			return unless(strings.Count(s.String(), words[0]) > 1, "a job that waits is not told why")
		})
		must(n.t, s.cmd.Process.Signal(syscall.SIGTERM))
		n.expectEmpty()
	}
}

func aQuotaIsWaitedFor(t *testing.T, n *namespace) {
	n.apply("{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {pods: 1}}}")
	allow := func(pods int) { // a controller's job
		status := map[string]any{
			"status": map[string]any{"hard": map[string]int{"pods": pods}, "used": map[string]int{"pods": 1}},
		}
		must(t, n.call(t.Context(), "PATCH", n.path("resourcequotas/team/status"), status, nil))
	}
	allow(1)
	eventually(t, func() error { // admission learns of it a moment later
		err := n.call(t.Context(), "POST", n.path("pods?dryRun=All"), read(t, "deploy/kubernetes/shell.yaml"), nil)
		return unless(strings.Contains(fmt.Sprint(err), "exceeded quota"), "the quota does not hold: %v", err)
	})
	s := n.shell()
	s.enter(sumTo100)
	s.await("the quota is used up (exceeded quota: team, requested: pods=1, used: pods=1, " +
		"limited: pods=1). Ask for fewer or smaller executors")
	allow(2)
	s.await("sum 100")
	n.awaitPods("1 Running")
	s.exit()
}

func runningOutOfMemory(_ *testing.T, n *namespace) {
	const job = `sc.Parallelize([]int{1}, 1).Foreach(n => { ` +
		`self, _ := os.FindProcess(os.Getpid()); self.Kill(); time.Sleep(time.Minute) })`
	n.expectFailure(job, []string{
		"spark.executor.instances=1", "spark.task.maxFailures=2", "spark.standalone.executorRemoveDelayOnDisconnection=1min",
	},
		"it ran out of memory: its pod went over its limit of 1408Mi. Use more partitions, or raise spark.executor.memory")
	n.expectEmpty()
}

func executorsThatCannotRun(t *testing.T, n *namespace) {
	running := func(command string) []string {
		return []string{
			"spark.executor.instances=1",
			".executor.podTemplateFile=" + writeFile(t, "pod.yaml", "spec: {containers: [{command: "+command+"}]}"),
		}
	}
	n.expectFailure(sumTo100, running("[missing-program]"), "3 executors in a row died at start",
		"The image must have ferro on its PATH")
	n.expectEmpty()
	n.expectFailure(sumTo100, append(running(`[sh, -c, "echo no disk; exit 3"]`), ".executor.deleteOnTermination=false"),
		"-exec-3: it exited with code 3: no disk")
	n.awaitPods("1 Failed, 2 Failed, 3 Failed")
}

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
)

func TestKubernetes(t *testing.T) {
	server := startAPIServer(t)
	for name, test := range map[string]func(*testing.T, *namespace){
		"conformance":               conformanceOnKubernetes,
		"a pod deleted mid-job":     func(t *testing.T, n *namespace) { deleteMidJob(t, n, "") },
		"a pod deleted by force":    func(t *testing.T, n *namespace) { deleteMidJob(t, n, "?gracePeriodSeconds=0") },
		"a deleted pod drains":      aDeletedPodDrains,
		"dynamic allocation":        podsFollowDemand,
		"pods follow the settings":  podsFollowTheSettings,
		"the shell pod owns pods":   theShellPodOwnsPods,
		"a driver in a pod":         aDriverInAPodNeedsNoSettings,
		"an outage":                 jobsOutlastAnOutage,
		"connect and disconnect":    connectAndDisconnect,
		"a killed driver":           executorsOutliveNoDriver,
		"an interrupted driver":     anInterruptedDriverCleansUp,
		"refusals at start":         refusalsAtStart,
		"obstacles":                 obstaclesReachThePrompt,
		"quota":                     aQuotaIsWaitedFor,
		"out of memory":             runningOutOfMemory,
		"executors that cannot run": executorsThatCannotRun,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, server.newNamespace(t))
		})
	}
}

const sumTo100 = `fmt.Println("sum", sc.Parallelize([]int{10, 20, 30, 40}, 4).Reduce((a, b) => a + b))`

func conformanceOnKubernetes(t *testing.T, n *namespace) {
	for _, path := range glob(t, "testdata/conformance/*.ferro") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			run(n.ferro(t, filepath.Dir(path), "run", filepath.Base(path))).expect(t,
				read(t, strings.TrimSuffix(path, ".ferro")+".want"))
		})
	}
	n.expectEmpty()
}

// gate holds tasks up until the test opens it. Code is a statement for a task that makes it wait.
type gate struct {
	t         *testing.T
	dir, code string
}

func newGate(t *testing.T) gate {
	dir := t.TempDir()
	return gate{t, dir, fmt.Sprintf(`os.WriteFile(%q+os.Getenv("FERRO_EXECUTOR_ID"), nil, 0o600)
		for _, err := os.Stat(%[1]q+"open"); err != nil; _, err = os.Stat(%[1]q+"open") {
			time.Sleep(20 * time.Millisecond)
		}`, dir+"/")}
}

func (g gate) await(executors ...string) {
	for _, id := range executors {
		eventually(g.t, func() error { _, err := os.Stat(filepath.Join(g.dir, id)); return err })
	}
}

func (g gate) open() { must(g.t, os.WriteFile(filepath.Join(g.dir, "open"), nil, 0o600)) }

// startShuffle returns when both executors have map output, and are held in the reduce stage by the gate.
func (s *shell) startShuffle() (reducers gate) {
	mappers, reducers := newGate(s.t), newGate(s.t)
	s.enter(`numbers := make([]int, 100); for i := range numbers { numbers[i] = i }`)
	s.enter(`sums := sc.Parallelize(numbers, 8).Map(n => { %s; return KV(n%%10, n) }).ReduceByKey((a, b) => a + b, 6)`,
		mappers.code)
	s.enter(`fmt.Println("total", sums.Values().Map(n => { %s; return n }).Reduce((a, b) => a + b))`, reducers.code)
	mappers.await("1", "2")
	mappers.open()
	reducers.await("1", "2")
	return reducers
}

func deleteMidJob(t *testing.T, n *namespace, how string) {
	// No task may be blamed.
	s := n.shell(with("spark.task.maxFailures=1")...)
	reducers := s.startShuffle()
	must(t, n.call(t.Context(), "DELETE", n.path("pods/"+n.executorPods()[0].Name+how), nil, nil))
	reducers.await("3")
	reducers.open()
	s.await("total 4950")
	n.awaitPods("2 Running, 3 Running")
	s.exit()
}

func podsFollowTheSettings(t *testing.T, n *namespace) {
	n.apply(`{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {s3: hush}}`)
	template := writeFile(t, "pod.yaml", "\ufeff"+strings.ReplaceAll(`
kind: Pod
metadata: {name: ignored, labels: {team: a, tier: template}}
spec:
  tolerations: [{key: spot, operator: Exists}]
  containers: [{name: main, resources: {limits: {ephemeral-storage: 1Gi}}}]`, "\n", "\r\n"))
	scratch := t.TempDir()
	s := n.shell(with("spark.app.name=Año's notes!", "spark.executor.instances=3",
		"spark.cores.max=3", "spark.executor.cores=2", "spark.executor.memory=5g",
		"spark.executorEnv.PRICE=$(HOME)$$", ".executor.podTemplateFile="+template,
		".executor.request.cores=500m", ".executor.limit.cores=2", ".executor.label.tier=conf",
		".executor.annotation.example.com/note=a b",
		".container.image.pullPolicy=never", ".container.image.pullSecrets=a,b",
		".executor.secretKeyRef.KEY=keys:s3", ".executor.secrets.keys=/keys",
		".executor.volumes.emptyDir.spark-local-dir-1.mount.path="+scratch, ".executor.terminationGracePeriodSeconds=7s")...)
	s.enter(`fmt.Printf("%%q\n", sc.Parallelize([]string{"PRICE", "KEY", "FERRO_LAUNCH"}).Map(os.Getenv).Collect())`)
	s.await(`["$(HOME)$$" "hush" ""]`)
	pod := n.awaitPods("1 Running")[0]
	container, app := pod.Spec.Containers[0], pod.Labels["spark-app-selector"]
	requests, limits := container.Resources.Requests, container.Resources.Limits
	var mounts []string
	for _, mount := range container.VolumeMounts {
		mounts = append(mounts, mount.MountPath)
	}
	got := []string{
		pod.Name, fmt.Sprint(pod.Labels), fmt.Sprint(pod.Annotations), pod.Spec.Tolerations[0].Key,
		fmt.Sprint(requests.Cpu(), requests.Memory(), limits.Cpu(), limits.Memory(), limits.StorageEphemeral()),
		fmt.Sprintln(container.Name, container.ImagePullPolicy, pod.Spec.ImagePullSecrets,
			*pod.Spec.TerminationGracePeriodSeconds, mounts, len(pod.OwnerReferences)),
	}
	want := []string{
		"a-o-s-notes-" + app[len(app)-10:] + "-exec-1",
		"map[spark-app-name:a-o-s-notes spark-app-selector:" + app + " spark-exec-id:1 spark-role:executor team:a tier:conf]",
		"map[example.com/note:a b]", "spot",
		"500m 5632Mi 2 5632Mi 1Gi",
		"main Never [{a} {b}] 7 [/keys " + scratch + " /tmp] 0\n",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	glob(t, scratch+"/ferro-executor-*")
	if status := statusOf("http://" + pod.Status.PodIP + ":4080/metrics"); status != http.StatusUnauthorized {
		t.Errorf("with a secret that the driver made up, /metrics answers %d", status)
	}
	must(t, n.call(t.Context(), "DELETE", n.path("secrets/keys"), nil, nil))
	s.exit()
}

func theShellPodOwnsPods(t *testing.T, n *namespace) {
	n.apply(read(t, "deploy/kubernetes/shell.yaml"))
	var driver corev1.Pod
	must(t, n.call(t.Context(), "GET", n.path("pods/ferro-shell"), nil, &driver))
	s := n.shell(with(".driver.pod.name=ferro-shell", ".container.image=", "spark.executor.instances=1",
		"spark.authenticate.secret=open-sesame")...)
	s.enter(sumTo100)
	s.await("sum 100")
	pod, secret := n.awaitPods("1 Running")[0], n.secrets()[0]
	if len(pod.OwnerReferences) != 1 || pod.OwnerReferences[0].UID != driver.UID ||
		!cmp.Equal(pod.OwnerReferences, secret.OwnerReferences) {
		t.Errorf("the pod's owners are %v, and the Secret's %v", pod.OwnerReferences, secret.OwnerReferences)
	}
	if strings.Contains(pod.String(), "open-sesame") {
		t.Error("the secret is in the pod")
	}
	s.enter(`import ("io"; "net/http")`)
	token := run(command(t, n.dir, "token", "-c", "spark.authenticate.secret=open-sesame")).stdout
	s.enter(`page, _ := http.Get("http://any:%s@%s:4080/metrics"); io.Copy(os.Stdout, page.Body)`,
		strings.TrimSpace(token), pod.Status.PodIP)
	s.await(fmt.Sprintf(`ferro_executor_attached{application=%q,executor="1"} 1`, secret.Name))
	s.exit()
}

func connectAndDisconnect(_ *testing.T, n *namespace) {
	s := n.shell("--master", "local")
	s.enter("squares := sc.Parallelize([]int{1, 2, 3}).Map(n => n * n)\n:connect k8s://%s",
		strings.TrimPrefix(n.url, "https://"))
	s.enter(`fmt.Println("on pods", squares.Filter(n => os.Getenv("FERRO_EXECUTOR_ID") != "").Collect())`)
	s.await("on pods [1 4 9]")
	s.enter(":connect local\n" + sumTo100)
	s.await("sum 100")
	n.expectEmpty()
	s.exit()
}

func executorsOutliveNoDriver(t *testing.T, n *namespace) {
	s := n.shell()
	s.startShuffle()
	must(t, s.cmd.Process.Kill())
	n.awaitPods("1 Succeeded, 2 Succeeded")
}

func anInterruptedDriverCleansUp(t *testing.T, n *namespace) {
	s := n.shell()
	s.startShuffle()
	must(t, s.cmd.Process.Signal(syscall.SIGTERM))
	n.expectEmpty()
}

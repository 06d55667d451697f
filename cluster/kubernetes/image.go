package kubernetes

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ferro/ferro/core/conf"
)

// defaultContainerAnnotation names the container that `kubectl exec` enters. Sidecar injectors set it.
const defaultContainerAnnotation = "kubectl.kubernetes.io/default-container"

// setImage takes the image from the settings, else from the template, else from this process's container in ownPod.
func (b *blueprint) setImage(ownPod *corev1.Pod) error {
	spec, main := &b.pod.Spec, b.main
	main.Image = cmp.Or(b.role.image.Get(b.conf), conf.KubeImage.Get(b.conf), main.Image)
	if main.Image == "" && ownPod != nil {
		mounts, _ := os.ReadFile("/proc/self/mountinfo") // Without it, ownImage has other clues.
		main.Image = ownImage(ownPod, string(mounts))
		if main.Image == "" {
			return fmt.Errorf("cannot tell which container of the pod %s has ferro's image: set %s",
				ownPod.Name, conf.KubeImage.Key)
		}
		spec.ImagePullSecrets = append(spec.ImagePullSecrets, ownPod.Spec.ImagePullSecrets...)
	}
	if main.Image == "" {
		return fmt.Errorf("%ss on Kubernetes need an image: set %s to one built from deploy/Dockerfile",
			b.role.name, conf.KubeImage.Key)
	}
	if main.ImagePullPolicy == "" || conf.KubePullPolicy.IsSet(b.conf) {
		main.ImagePullPolicy = corev1.PullPolicy(conf.KubePullPolicy.Get(b.conf))
	}
	for _, name := range conf.KubePullSecrets.Get(b.conf) {
		spec.ImagePullSecrets = append(spec.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	return nil
}

// ownImage returns the image of the container that ferro runs in, or "" if it cannot be told from the pod's sidecars.
// Kubernetes does not tell a process its container's name, so the first clue that leaves one image decides.
// mounts is the text of /proc/self/mountinfo.
func ownImage(driver *corev1.Pod, mounts string) string {
	clues := []func(corev1.Container) bool{
		// The kubelet mounts each container's termination log from a folder that has the container's name.
		func(c corev1.Container) bool {
			return strings.Contains(mounts, fmt.Sprintf("/%s/containers/%s/", driver.UID, c.Name))
		},
		func(c corev1.Container) bool { return len(c.Command) > 0 && path.Base(c.Command[0]) == "ferro" },
		func(c corev1.Container) bool { return strings.Contains(path.Base(c.Image), "ferro") },
		func(c corev1.Container) bool { return c.Name == driver.Annotations[defaultContainerAnnotation] },
		func(corev1.Container) bool { return true },
	}
	for _, fits := range clues {
		var images []string
		for _, container := range driver.Spec.Containers {
			if fits(container) && !slices.Contains(images, container.Image) {
				images = append(images, container.Image)
			}
		}
		if len(images) == 1 {
			return images[0]
		}
	}
	return ""
}

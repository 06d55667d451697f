package kubernetes

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// scratchPrefix starts the names of the volumes that hold shuffle output and spills, as in Spark.
const scratchPrefix = "spark-local-dir-"

func (b *blueprint) mount(mount corev1.VolumeMount, source corev1.VolumeSource) {
	b.pod.Spec.Volumes = append(b.pod.Spec.Volumes, corev1.Volume{Name: mount.Name, VolumeSource: source})
	b.main.VolumeMounts = append(b.main.VolumeMounts, mount)
}

// addSecrets gives the container the user's own Secrets, as files and as variables.
func (b *blueprint) addSecrets() error {
	paths := b.prefixed(b.role.name + ".secrets.")
	for i, name := range slices.Sorted(maps.Keys(paths)) {
		b.mount(corev1.VolumeMount{Name: "ferro-secret-" + strconv.Itoa(i), MountPath: paths[name]},
			corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}})
	}
	references := b.prefixed(b.role.name + ".secretKeyRef.")
	for _, variable := range slices.Sorted(maps.Keys(references)) {
		secret, key, ok := strings.Cut(references[variable], ":")
		if !ok {
			return fmt.Errorf("%s%s.secretKeyRef.%s takes SECRET:KEY", keyPrefix, b.role.name, variable)
		}
		b.setEnv(fromSecret(variable, secret, key))
	}
	return nil
}

// addVolumes reads the keys ROLE.volumes.TYPE.NAME.*, and gives the container a temporary folder.
func (b *blueprint) addVolumes() error {
	prefix := b.role.name + ".volumes."
	volumes := map[string]bool{}
	for key := range b.prefixed(prefix) {
		parts := strings.SplitN(key, ".", 3)
		volumes[strings.Join(parts[:min(len(parts), 2)], ".")] = true
	}
	for _, volume := range slices.Sorted(maps.Keys(volumes)) {
		kind, name, _ := strings.Cut(volume, ".")
		values := b.prefixed(prefix + volume + ".")
		mount := corev1.VolumeMount{
			Name: name, MountPath: values["mount.path"], SubPath: values["mount.subPath"],
			ReadOnly: strings.EqualFold(values["mount.readOnly"], "true"),
		}
		source, err := volumeSource(kind, values)
		if err == nil && mount.MountPath == "" {
			err = errors.New("it needs a mount.path")
		}
		if err != nil {
			return fmt.Errorf("%s%s%s: %w", keyPrefix, prefix, volume, err)
		}
		b.mount(mount, source)
	}
	if !slices.ContainsFunc(b.main.VolumeMounts,
		func(mount corev1.VolumeMount) bool { return mount.MountPath == "/tmp" }) {
		b.mount(corev1.VolumeMount{Name: "ferro-tmp", MountPath: "/tmp"},
			corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	}
	return nil
}

func volumeSource(kind string, values map[string]string) (source corev1.VolumeSource, err error) {
	switch kind {
	case "hostPath":
		source.HostPath = &corev1.HostPathVolumeSource{
			Path: values["options.path"], Type: new(corev1.HostPathType(values["options.type"])),
		}
	case "nfs":
		source.NFS = &corev1.NFSVolumeSource{Server: values["options.server"], Path: values["options.path"]}
	case "persistentVolumeClaim":
		claim := values["options.claimName"]
		source.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}
		if claim == "OnDemand" {
			err = errors.New("ferro makes no claims on demand; put an ephemeral volume in the pod template")
		}
	case "emptyDir":
		source.EmptyDir = &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMedium(values["options.medium"])}
		if text := values["options.sizeLimit"]; text != "" {
			source.EmptyDir.SizeLimit = new(resource.Quantity)
			*source.EmptyDir.SizeLimit, err = resource.ParseQuantity(text)
		}
	default:
		err = errors.New("the type is emptyDir, hostPath, nfs or persistentVolumeClaim; put any other in the pod template")
	}
	return source, err
}

func (b *blueprint) scratchRoots() (paths []string) {
	for _, mount := range b.main.VolumeMounts {
		if strings.HasPrefix(mount.Name, scratchPrefix) {
			paths = append(paths, mount.MountPath)
		}
	}
	return paths
}

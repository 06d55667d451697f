package e2e

import "testing"

// testdata/cases/sentinels.tsv has the cases that the interpreter can run too.
func TestErrorsOfAPackageThatIsNotLinkedInKeepTheirIdentity(t *testing.T) {
	skipIfShort(t, "it needs the compiler")
	const code = `import "archive/tar"
		func open(n int) error { _, err := tar.NewReader(strings.NewReader(strings.Repeat("x", n))).Next(); return err }
		sc.Range(512, 513).Map(open).Repartition(2).First() == tar.ErrHeader`
	run(command(t, t.TempDir(), "--master", "local-cluster[2,1,1024]", "-e", code)).expect(t, "true\n")
}

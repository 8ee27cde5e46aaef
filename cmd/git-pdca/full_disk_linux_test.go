package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/git-pdca/gh-pdca/internal/sign"
)

// The repository, HOME and TMPDIR are on a small disk that runs out of space
// or of inodes. The command must finish its work or say that the disk is full,
// and with room again it must end as an undisturbed run does.
func TestARerunRecoversFromAFullDisk(t *testing.T) {
	t.Parallel()
	if !inOwnNamespace(t) {
		return
	}
	saysSo := regexp.MustCompile(`(?i)no space left`)
	eachScene(t, func(t *testing.T, scene crashScene, template *sandbox) {
		t.Helper()
		open := func(t *testing.T) (*sandbox, smallDisk) {
			t.Helper()
			disk := mountSmallDisk(t)
			s := scene.open(t, template, disk.dir)
			s.env = slices.Concat(s.env, []string{"TMPDIR=" + disk.dir})
			return s, disk
		}
		calm, disk := open(t)
		before := disk.stat()
		took := calm.runToEnd(scene)
		after, want := disk.stat(), calm.outcome(scene)
		// What is deleted again needs room too.
		const slack = 4
		for seed := range uint64(4 * *soak) {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				s, disk := open(t)
				r, how := rand.New(rand.NewPCG(seed, 3)), ""
				filled := make(chan error, 1)
				switch seed % 4 {
				case 0, 1:
					blocks := r.Uint64N(before.Bfree - after.Bfree + slack)
					how = fmt.Sprint(blocks, " free blocks")
					filled <- disk.leaveBlocks(blocks)
				case 2:
					inodes := r.Uint64N(before.Ffree - after.Ffree + slack)
					how = fmt.Sprint(inodes, " free inodes")
					filled <- disk.leaveInodes(inodes)
				case 3:
					at := time.Duration(r.Float64() * float64(took))
					how = fmt.Sprint("full after ", at)
					time.AfterFunc(at, func() { filled <- disk.leaveBlocks(0) })
				}
				code, out := s.try("git-pdca " + scene.command + " # " + how)
				if err := errors.Join(<-filled, disk.free()); err != nil {
					t.Fatal(err)
				}
				t.Logf("%s: exit %d\n%s", how, code, out)
				if code == scene.exit {
					s.requireOutcome(scene, want)
				} else {
					s.require(code == 3 && saysSo.MatchString(out), "it did not blame the disk")
				}
				s.runToEnd(scene)
				s.requireOutcome(scene, want)
			})
		}
	})
}

func TestAFullDiskLeavesAFileThatWeAddToAsItWas(t *testing.T) {
	t.Parallel()
	if !inOwnNamespace(t) {
		return
	}
	disk := mountSmallDisk(t)
	s := newSandbox(t, "").forkTo(t, disk.dir)
	_, err := sign.Generate(filepath.Join(s.dir, "other"), "", "")
	// The next line will not fit in the file's last block.
	s.sh(
		fmt.Sprintf(
			`printf "#%%$((%d - $(wc -c <.pdca/signers)))s\n" . >>.pdca/signers && git commit -qam pad`,
			disk.stat().Bsize-10,
		),
	)
	if err = errors.Join(err, disk.leaveBlocks(0)); err != nil {
		t.Fatal(err)
	}
	s.sh(
		"git pdca signers add ../other.pub --name other@example.com; test $? = 3 && git diff --exit-code && test -z $(git ls-files --others)",
	)
}

// inOwnNamespace reports whether this process may mount. If not, it has run the
// test in one that may, where no other process sees the mounts.
func inOwnNamespace(t *testing.T) bool {
	t.Helper()
	const mark = "PDCA_TEST_NAMESPACE"
	if os.Getenv(mark) != "" {
		mountSmallDisk(t)
		return true
	}
	_, subtests, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	var out strings.Builder
	cmd := exec.Command("/proc/self/exe", "-test.v", "-test.run=^"+t.Name()+"$/"+subtests, fmt.Sprint("-soak=", *soak))
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), mark+"=1"), &out, &out
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := cmd.Start(); err != nil {
		t.Skipf("this machine gives no user and mount namespace: %v", err)
	}
	err := cmd.Wait()
	t.Log(out.String())
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(out.String(), "--- SKIP") {
		t.SkipNow()
	}
	return false
}

// smallDisk is a tmpfs.
type smallDisk struct {
	t   *testing.T
	dir string
}

const diskInodes = 10_000

func mountSmallDisk(t *testing.T) smallDisk {
	t.Helper()
	d := smallDisk{t, t.TempDir()}
	if err := syscall.Mount("tmpfs", d.dir, "tmpfs", 0, fmt.Sprint("size=8m,nr_inodes=", diskInodes)); err != nil {
		t.Skipf("this machine lets no test mount a tmpfs: %v", err)
	}
	t.Cleanup(func() {
		if err := syscall.Unmount(d.dir, syscall.MNT_DETACH); err != nil {
			t.Error(err)
		}
	})
	return d
}

func (d smallDisk) stat() (stat syscall.Statfs_t) {
	if err := syscall.Statfs(d.dir, &stat); err != nil {
		d.t.Error(err)
	}
	return stat
}

func (d smallDisk) filler() string { return filepath.Join(d.dir, "filler") }

func (d smallDisk) leaveBlocks(n uint64) error {
	stat := d.stat()
	err := os.WriteFile(d.filler(), make([]byte, (stat.Bfree-n)*uint64(stat.Bsize)), 0o666)
	if errors.Is(err, syscall.ENOSPC) {
		return nil // The command took some in the meantime.
	}
	return err
}

func (d smallDisk) leaveInodes(n uint64) error { return d.setInodes(diskInodes - d.stat().Ffree + n) }

func (d smallDisk) free() error {
	return errors.Join(os.RemoveAll(d.filler()), d.setInodes(diskInodes))
}

func (d smallDisk) setInodes(n uint64) error {
	return syscall.Mount("", d.dir, "", syscall.MS_REMOUNT, fmt.Sprint("nr_inodes=", n))
}

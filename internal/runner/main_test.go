package runner

import (
	"testing"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

func TestMain(m *testing.M) {
	proc.RunIfHelper()
	m.Run()
}

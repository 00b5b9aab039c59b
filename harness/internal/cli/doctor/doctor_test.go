package doctor

import (
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
)

func TestOnlyALowLimitHasAFix(t *testing.T) {
	NewWithT(t).Expect(kernelLimits(fstest.MapFS{
		"meminfo":                           {Data: []byte("MemTotal:       16000000 kB\nMemFree: 1 kB\n")},
		"sys/fs/inotify/max_user_instances": {Data: []byte("8\n")},
	})).To(HaveExactElements(
		Diagnosis{Subject: "memory, in kB", Found: "16000000"}, HaveField("Fix", ContainSubstring("max_user_instances=512")),
	))
}

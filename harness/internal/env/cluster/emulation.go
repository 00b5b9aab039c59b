package cluster

import (
	"bytes"
	"context"
	"debug/elf"
	"encoding/binary"
	"slices"
)

// tryProgram runs the program on its standard input. It keeps it out of /tmp, which a node may mount with noexec.
const tryProgram = `program=$(mktemp -p "$1") && trap 'rm -f "$program"' EXIT && cat >"$program" && chmod +x "$program" && "$program"`

// RunsAMD64 reports whether the nodes can run a program for amd64, as those on Apple Silicon can under Rosetta or QEMU.
// It tries one, since a container need not see which emulators the kernel has.
func (c *Cluster) RunsAMD64(ctx context.Context) bool {
	try := c.onNode(tryProgram, "/usr/local/bin")
	try.Stdin = bytes.NewReader(amd64Exit())
	return try.Run(ctx) == nil
}

// amd64Exit is a static Linux program that exits with status 0.
func amd64Exit() []byte {
	const address = 0x400000
	code := []byte{
		0xb8, 60, 0, 0, 0, // mov eax, SYS_exit
		0x31, 0xff, // xor edi, edi
		0x0f, 0x05, // syscall
	}
	headerSize, segmentSize := binary.Size(elf.Header64{}), binary.Size(elf.Prog64{})
	codeAt := uint64(headerSize + segmentSize)
	size := codeAt + uint64(len(code))
	headers := struct {
		elf.Header64
		elf.Prog64
	}{
		elf.Header64{
			Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
			Type:  uint16(elf.ET_EXEC), Machine: uint16(elf.EM_X86_64), Version: uint32(elf.EV_CURRENT), Entry: address + codeAt,
			Ehsize: uint16(headerSize), Phoff: uint64(headerSize), Phentsize: uint16(segmentSize), Phnum: 1,
		},
		elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_X), Vaddr: address, Paddr: address, Filesz: size, Memsz: size, Align: 0x1000},
	}
	encoded, _ := binary.Append(nil, binary.LittleEndian, headers) // every field has a fixed size
	return slices.Concat(encoded, code)
}

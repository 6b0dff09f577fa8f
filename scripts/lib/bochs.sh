# Runs programs under Bochs, which unlike QEMU emulates AVX-512. It is a whole PC, so it boots Linux.

# fetch_guest FOLDER: unpacks Debian's smallest kernel and a shell there, without installing them.
fetch_guest() (
  [[ -f $1/vmlinuz ]] && return
  mkdir -p "$1"
  cd "$1"
  local kernel
  kernel=$(apt-cache depends linux-image-cloud-amd64 | awk '$1 == "Depends:" { print $2; exit }')
  apt-get -qq download "$kernel" busybox-static
  dpkg-deb --extract busybox-static_*.deb busybox
  dpkg-deb --fsys-tarfile "$kernel"_*.deb | tar -xO --wildcards './boot/vmlinuz-*' >vmlinuz.part
  rm ./*.deb
  mv vmlinuz.part vmlinuz
)

# make_boot_disc FOLDER PROGRAM...: FOLDER/boot.iso runs each, and says whether all succeeded.
make_boot_disc() (
  cd "$1"
  rm -rf root disc
  mkdir root disc
  cp "$(find busybox -type f -name busybox -path '*/bin/*')" root
  { printf '%s\n' "${@:2}" && ldd "${@:2}" | grep -o '/.* (0x' | sed 's/ (0x$//'; } | sort -u |
    xargs -d '\n' cp --parents --dereference -t root
  {
    echo '#!/busybox sh'
    printf '"%s" && ' "${@:2}"
    echo 'echo "all succeeded"'
    echo '/busybox stty sane' # which waits for the serial port to drain
    echo '/busybox poweroff -f'
  } >root/init
  chmod +x root/init
  (cd root && find . | cpio --quiet -o -H newc) >disc/initrd
  cp vmlinuz /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 disc
  # Bochs 2.7 misreports the cleared features, upon which Linux would turn AVX off, or hang.
  echo "default vmlinuz initrd=initrd console=ttyS0,115200 quiet mitigations=off" \
    "clearcpuid=pku,xsaves,xsavec,fsrm cryptomgr.notests" >disc/isolinux.cfg
  genisoimage -quiet -o boot.iso -b isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table disc
)

# run_in_bochs FOLDER CPU_MODEL PROGRAM...: their output is left in FOLDER/output.txt.
run_in_bochs() (
  need bochs=bochs bochs-term='/usr/lib/*/bochs/plugins/libbx_term_gui.so*' \
    bochsbios=/usr/share/bochs/BIOS-bochs-latest vgabios=/usr/share/vgabios/vgabios.bin \
    isolinux=/usr/lib/ISOLINUX/isolinux.bin syslinux-common=/usr/lib/syslinux/modules/bios/ldlinux.c32 \
    genisoimage=genisoimage cpio=cpio
  fetch_guest "$1"
  make_boot_disc "$1" "${@:3}"
  cd "$1"
  cat >bochsrc <<END
cpu: model=$2, ips=100000000, reset_on_triple_fault=0
megs: 256
ata0-master: type=cdrom, path=boot.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=output.txt
display_library: term
sound: driver=dummy
speaker: enabled=0
log: bochs.log
panic: action=fatal
END
  : >output.txt
  # Debian's build starts in its debugger, and even a clean power-off exits with 1.
  echo continue | TERM=vt100 timeout --foreground -s KILL 1800 bochs -f bochsrc >console.log 2>&1 || true
  grep -q '^all succeeded' output.txt ||
    fail "the run under Bochs failed (see $1/bochs.log): $(tail -n 40 output.txt)"
)

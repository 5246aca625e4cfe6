# `make microbit` needs arm-none-eabi-gcc and qemu-system-arm; `make uno` needs avr-gcc and simavr.
DTREE = dtree
CFLAGS = -std=c99 -Os -Wall -Wextra -pedantic -Werror -ffunction-sections -fdata-sections -Wl,--gc-sections

.PHONY: microbit uno
.DELETE_ON_ERROR:

microbit: main.c shuttle.h
	arm-none-eabi-gcc $(CFLAGS) -mcpu=cortex-m0 -ffreestanding -nostdlib main.c -lgcc -o $@.elf \
	  -Wl,--entry=main,--undefined=vectors,--section-start=.vectors=0,-Ttext=0x100
	qemu-system-arm -M microbit -nographic -semihosting -kernel $@.elf

uno: main.c shuttle.h
	avr-gcc $(CFLAGS) -mmcu=atmega328p main.c -o $@.elf
	simavr --mcu atmega328p --freq 16000000 $@.elf

shuttle.json: ../../data/shuttle_sample.csv
	$(DTREE) train $< --types i16 --algo boost --max-bytes 800 --min-score 0.99 --out $@

shuttle.h: shuttle.json
	$(DTREE) show $< --format c --name shuttle > $@

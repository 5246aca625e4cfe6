static const uint8_t @name[] $$_IN_FLASH_ = {
@lines
};

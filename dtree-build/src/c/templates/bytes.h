static const uint8_t @name{}bytes_[] $$_IN_FLASH_ = {
@lines
};
#define @name $$_ADDRESS_(@name{}bytes_)

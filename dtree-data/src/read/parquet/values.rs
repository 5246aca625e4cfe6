//! What one of Parquet's columns means, and its values as cells.

use chrono::DateTime;
use dtree_model::schema::{FieldType, Number, NumberType};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{AsBytes, DataType};
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescriptor;

use crate::read::cells::Cells;

const NANOSECONDS: i128 = 1_000_000_000;

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Truth,
    Number(NumberType),
    /// Whole numbers that stand for categories.
    Codes(NumberType),
    /// With so many places.
    Decimal(i32),
    Text,
    Uuid,
    Date,
    /// In units of so many nanoseconds.
    Moment(i128),
    /// Since midnight, in the same way.
    TimeOfDay(i128),
}

fn nanoseconds(unit: TimeUnit) -> i128 {
    match unit {
        TimeUnit::MILLIS => 1_000_000,
        TimeUnit::MICROS => 1_000,
        TimeUnit::NANOS => 1,
    }
}

impl Meaning {
    /// The error says what the column holds.
    pub(super) fn of(column: &ColumnDescriptor) -> Result<Self, &'static str> {
        use {ConvertedType as Old, NumberType as N};
        Ok(match (column.physical_type(), column.logical_type_ref(), column.converted_type()) {
            (Type::BOOLEAN, ..) => Self::Truth,
            (Type::FLOAT, ..) => Self::Number(N::F32),
            (Type::DOUBLE, ..) => Self::Number(N::F64),
            (_, Some(LogicalType::Timestamp(moment)), _) => Self::Moment(nanoseconds(moment.unit)),
            (_, Some(LogicalType::Time(time)), _) => Self::TimeOfDay(nanoseconds(time.unit)),
            (Type::INT96, ..) | (.., Old::TIMESTAMP_MICROS) => {
                Self::Moment(nanoseconds(TimeUnit::MICROS))
            }
            (.., Old::TIMESTAMP_MILLIS) => Self::Moment(nanoseconds(TimeUnit::MILLIS)),
            (.., Old::TIME_MICROS) => Self::TimeOfDay(nanoseconds(TimeUnit::MICROS)),
            (.., Old::TIME_MILLIS) => Self::TimeOfDay(nanoseconds(TimeUnit::MILLIS)),
            (.., Old::DATE) => Self::Date,
            (.., Old::DECIMAL) if column.type_precision() <= 38 => {
                Self::Decimal(column.type_scale())
            }
            (.., Old::UTF8 | Old::ENUM | Old::JSON) => Self::Text,
            (_, Some(LogicalType::Uuid), _) => Self::Uuid,
            (_, Some(LogicalType::Float16), _) => return Err("16-bit floats"),
            (Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY, ..) => return Err("bytes"),
            (.., Old::INT_8) => Self::Number(N::I8),
            (.., Old::INT_16) => Self::Number(N::I16),
            (.., Old::UINT_8) => Self::Number(N::U8),
            (.., Old::UINT_16) => Self::Number(N::U16),
            (.., Old::UINT_32) => Self::Number(N::U32),
            (.., Old::UINT_64) => Self::Number(N::U64),
            (Type::INT32, ..) => Self::Number(N::I32),
            (Type::INT64, ..) => Self::Number(N::I64),
        })
    }

    pub(super) fn ty(self) -> FieldType {
        match self {
            Self::Truth => FieldType::Bool,
            Self::Number(ty) => FieldType::Number(ty),
            Self::Decimal(_) => FieldType::Number(NumberType::F64),
            _ => FieldType::Category(Vec::new()),
        }
    }

    fn of_whole(self, whole: i128) -> Value {
        let moment = |nanoseconds: i128| {
            DateTime::from_timestamp(
                i64::try_from(nanoseconds.div_euclid(NANOSECONDS)).ok()?,
                nanoseconds.rem_euclid(NANOSECONDS) as u32,
            )
        };
        let text = match self {
            Self::Number(NumberType::U32) | Self::Codes(NumberType::U32) => {
                return Value::Number(Number::Whole((whole as u32).into()));
            }
            Self::Number(NumberType::U64) | Self::Codes(NumberType::U64) => {
                return Value::Number(Number::Whole((whole as u64).into()));
            }
            Self::Decimal(places @ 1..=38) => {
                let digits = format!("{:01$}", whole.unsigned_abs(), places as usize + 1);
                let (before, after) = digits.split_at(digits.len() - places as usize);
                Some(format!("{}{before}.{after}", if whole < 0 { "-" } else { "" }))
            }
            Self::Decimal(_) => None,
            Self::Date => {
                moment(whole * 86_400 * NANOSECONDS).map(|moment| moment.date_naive().to_string())
            }
            Self::Moment(unit) => moment(whole * unit).map(|moment| moment.naive_utc().to_string()),
            Self::TimeOfDay(unit) => moment(whole * unit).map(|moment| moment.time().to_string()),
            _ => return Value::Number(Number::Whole(whole)),
        };
        Value::Text(text.unwrap_or_else(|| whole.to_string()).into_bytes().into())
    }

    fn of_bytes(self, bytes: &parquet::data_type::ByteArray) -> Result<Value> {
        let data = bytes.as_bytes();
        Ok(match self {
            Self::Decimal(_) => self.of_whole(
                data.iter().fold(-i128::from(data.first() >= Some(&0x80)), |whole, &byte| {
                    whole << 8 | i128::from(byte)
                }),
            ),
            Self::Uuid => {
                let digits = |(at, byte): (usize, &u8)| {
                    format!("{}{byte:02x}", if [4, 6, 8, 10].contains(&at) { "-" } else { "" })
                };
                Value::Text(
                    data.iter().enumerate().map(digits).collect::<String>().into_bytes().into(),
                )
            }
            _ => bytes.as_utf8().map(|_| Value::Text(bytes.clone()))?,
        })
    }
}

enum Value {
    Number(Number),
    Text(parquet::data_type::ByteArray),
}

/// One column of a group of rows.
pub(super) struct Values {
    reader: ColumnReader,
    meaning: Meaning,
    /// The last stretch.
    decoded: Vec<Option<Value>>,
}

fn decode<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    count: usize,
    value: impl Fn(&T::T) -> Result<Value>,
) -> Result<Vec<Option<Value>>> {
    let (mut levels, mut present) = (Vec::new(), Vec::new());
    let (rows, ..) = reader.read_records(count, Some(&mut levels), None, &mut present)?;
    // A column that cannot be null has no levels.
    levels.resize(count, 1);
    if rows != count || levels.iter().filter(|&&level| level > 0).count() != present.len() {
        return Err(ParquetError::EOF("a column has too few rows".into()));
    }
    let mut present = present.iter();
    levels
        .iter()
        .map(|&level| (level > 0).then(|| present.next()).flatten().map(&value).transpose())
        .collect()
}

impl Values {
    pub(super) fn new(reader: ColumnReader, meaning: Meaning) -> Self {
        Self { reader, meaning, decoded: Vec::new() }
    }

    /// Reads so many more rows.
    pub(super) fn decode(&mut self, count: usize) -> Result<()> {
        let meaning = self.meaning;
        self.decoded = match &mut self.reader {
            ColumnReader::BoolColumnReader(reader) => decode(reader, count, |truth| {
                Ok(Value::Text(truth.to_string().into_bytes().into()))
            }),
            ColumnReader::Int32ColumnReader(reader) => {
                decode(reader, count, |&whole| Ok(meaning.of_whole(whole.into())))
            }
            ColumnReader::Int64ColumnReader(reader) => {
                decode(reader, count, |&whole| Ok(meaning.of_whole(whole.into())))
            }
            ColumnReader::Int96ColumnReader(reader) => {
                decode(reader, count, |moment| Ok(meaning.of_whole(moment.to_micros().into())))
            }
            ColumnReader::FloatColumnReader(reader) => {
                decode(reader, count, |&float| Ok(Value::Number(Number::F32(float))))
            }
            ColumnReader::DoubleColumnReader(reader) => {
                decode(reader, count, |&float| Ok(Value::Number(Number::F64(float))))
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                decode(reader, count, |bytes| meaning.of_bytes(bytes))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                decode(reader, count, |bytes| meaning.of_bytes(bytes))
            }
        }?;
        Ok(())
    }

    /// The length of all the text of the last stretch.
    pub(super) fn text_bytes(&self) -> usize {
        match self.meaning {
            Meaning::Text => (0..self.decoded.len()).map(|place| self.text_bytes_at(place)).sum(),
            _ => 0,
        }
    }

    pub(super) fn text_bytes_at(&self, place: usize) -> usize {
        if let Some(Value::Text(text)) = &self.decoded[place] { text.len() } else { 0 }
    }

    /// Adds the value at a place of the last stretch.
    pub(super) fn push(&self, place: usize, row: usize, cells: &mut Cells) {
        match &self.decoded[place] {
            None => cells.push(row, b"", 0, 0),
            Some(Value::Number(number)) => cells.push_exactly(row, *number),
            Some(Value::Text(text)) => cells.push_literal(row, text.as_bytes(), 0, text.len()),
        }
    }
}

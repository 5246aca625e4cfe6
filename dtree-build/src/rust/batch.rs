//! `predict_batch`: a kernel, or a loop over `predict`.

use dtree_model::lower::{BatchPlan, Encoding, Slot};
use dtree_model::schema::FieldType;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::literals::{ident, number};
use super::names::Names;
use super::table::number_key;

pub(super) fn predict_batch(names: &Names, plan: Option<&BatchPlan>) -> TokenStream {
    let (body, kernel) = plan
        .map_or((quote!(rt::batch::each(rows, answers, predict);), quote!()), |plan| {
            kernel(names, plan)
        });
    let function = super::signatures::predict_batch(names, body);
    quote!(#function #kernel)
}

/// The call of the kernel, and the kernel.
fn kernel(names: &Names, plan: &BatchPlan) -> (TokenStream, TokenStream) {
    let (kernel, output) = (plan.kernel(), names.type_of(names.target()));
    let (word, slots) = (format_ident!("u{}", plan.bits), number(plan.slots.len()));
    let [depth, portable_levels, levels_after_vectors] =
        [kernel.depth, kernel.portable_levels, kernel.levels_after_vectors].map(number);
    let (firsts, lasts): (Vec<_>, Vec<_>) =
        kernel.vector_levels.iter().map(|level| (number(level.0), number(level.1))).unzip();
    let [lows, spans, links, masks] =
        [kernel.lows, kernel.spans, kernel.links, kernel.masks].map(|bytes| names.bytes(bytes));
    let keys = plan.slots.iter().map(|&slot| slot_key(names, slot, plan.bits));
    let kernel = quote! {
        impl rt::batch::Batch<#word, #slots> for Model {
            type Row = Features;
            type Output = #output;
            const OUTPUTS: &'static [#output] = ANSWERS;
            const KERNEL: rt::batch::Kernel<'static> = rt::batch::Kernel {
                depth: #depth,
                portable_levels: #portable_levels,
                levels_after_vectors: #levels_after_vectors,
                vector_levels: &[#((#firsts, #lasts)),*],
                lows: #lows,
                spans: #spans,
                links: #links,
                masks: #masks,
            };

            #[inline]
            fn keys(row: &Features) -> [#word; #slots] {
                [#(#keys),*]
            }
        }
    };
    (quote!(rt::batch::predict_all::<Model, #word, #slots>(rows, answers, predict);), kernel)
}

fn slot_key(names: &Names, Slot { feature, encoding }: Slot, bits: u32) -> TokenStream {
    let (field, name, word) =
        (&names.schema.features[feature], names.field(feature), format_ident!("u{bits}"));
    let key = |value: TokenStream| match field.ty {
        FieldType::Number(ty) => match number_key(ty, &value) {
            key if ty.bytes() as u32 * 8 < bits => quote!(#word::from(#key)),
            key => key,
        },
        _ => quote!(#value as u32),
    };
    match encoding {
        Encoding::Key if field.optional => {
            let ty = ident(field.ty.name());
            key(quote!(row.#name.unwrap_or(#ty::NAN)))
        }
        Encoding::Key => key(quote!(row.#name)),
        Encoding::KeyOrLast => {
            let key = key(quote!(x));
            quote!(row.#name.map_or(#word::MAX, |x| #key.min(#word::MAX - 1)))
        }
        Encoding::Bit { word, missing } => {
            let (bit, word, missing) = (format_ident!("bit{bits}"), number(word), number(missing));
            let index = if field.optional {
                quote!(row.#name.map_or(#missing, |x| x as u32))
            } else {
                key(quote!(row.#name))
            };
            quote!(rt::batch::#bit(#index, #word))
        }
    }
}

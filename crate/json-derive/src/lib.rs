//! `#[derive(FromJson)]`. It writes a table of names, and `purrsist_json::shape` does the reading.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Data, DataEnum, DeriveInput, Error, Fields, FieldsNamed, Ident, LitStr, Result, Type};

/// `serde::Deserialize` for a struct with named fields or a `Copy` enum with none, in less code. It takes
/// serde's attributes and gives its errors. An attribute that it does not know fails the build.
#[proc_macro_derive(FromJson, attributes(serde))]
pub fn from_json(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    syn::parse(input).and_then(|input| derive(&input)).unwrap_or_else(Error::into_compile_error).into()
}

fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let options = Options::of(&input.attrs, &["rename_all", "deny_unknown_fields", "expecting"])?;
    let body = match &input.data {
        Data::Struct(syn::DataStruct { fields: Fields::Named(fields), .. }) => {
            object(input, fields, &options)
        }
        Data::Enum(data) if data.variants.iter().all(|variant| variant.fields.is_empty()) => {
            word(data, &options)
        }
        _ => Err(Error::new_spanned(&input.ident, "derive serde's Deserialize for this kind of type")),
    }?;
    let (name, parameters) = (&input.ident, parameters(input));
    Ok(quote! {
        impl<'de, #(#parameters: ::serde::Deserialize<'de>),*> ::serde::Deserialize<'de> for #name<#(#parameters),*> {
            fn deserialize<D: ::serde::Deserializer<'de>>(deserializer: D) -> ::std::result::Result<Self, D::Error> {
                use ::purrsist_json::shape;
                #body
            }
        }
    })
}

fn parameters(input: &DeriveInput) -> Vec<&Ident> {
    input.generics.type_params().map(|parameter| &parameter.ident).collect()
}

fn object(input: &DeriveInput, fields: &FieldsNamed, options: &Options) -> Result<TokenStream> {
    let (mut names, mut slots, mut empty, mut values) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut required = 0_u64;
    for (n, field) in fields.named.iter().enumerate() {
        let own = Options::of(&field.attrs, &["rename", "default", "skip_serializing_if"])?;
        let (ident, slot) = (field.ident.as_ref().expect("it is named"), format_ident!("slot{n}"));
        names.push(own.name(ident, options)?);
        if own.has("default") || is_option(&field.ty) {
            empty.push(quote!(::std::default::Default::default()));
            values.push(quote!(#ident: #slot));
        } else {
            required |= 1 << n;
            empty.push(quote!(shape::Required::default()));
            values.push(quote!(#ident: #slot.filled()));
        }
        slots.push(slot);
    }
    if names.len() > u64::BITS as usize {
        return Err(Error::new_spanned(&input.ident, "too many fields"));
    }
    let (name, parameters, closed) = (&input.ident, parameters(input), options.has("deny_unknown_fields"));
    let expecting = options.text("expecting").unwrap_or(format!("struct {name}"));
    Ok(quote! {
        static SHAPE: shape::Object = shape::Object { names: &[#(#names),*], required: #required, closed: #closed };
        struct Visitor<T>(::std::marker::PhantomData<T>);
        impl<'de, #(#parameters: ::serde::Deserialize<'de>),*> ::serde::de::Visitor<'de>
            for Visitor<#name<#(#parameters),*>>
        {
            type Value = #name<#(#parameters),*>;

            fn expecting(&self, formatter: &mut ::std::fmt::Formatter) -> ::std::fmt::Result {
                formatter.write_str(#expecting)
            }

            fn visit_map<A: ::serde::de::MapAccess<'de>>(self, map: A) -> ::std::result::Result<Self::Value, A::Error> {
                #(let mut #slots = #empty;)*
                SHAPE.fill(map, &mut [#(&mut #slots),*])?;
                Ok(#name { #(#values),* })
            }
        }
        deserializer.deserialize_map(Visitor::<Self>(::std::marker::PhantomData))
    })
}

fn word(data: &DataEnum, options: &Options) -> Result<TokenStream> {
    let variants = data.variants.iter().map(|variant| &variant.ident);
    let names = (data.variants.iter())
        .map(|variant| Options::of(&variant.attrs, &["rename"])?.name(&variant.ident, options))
        .collect::<Result<Vec<_>>>()?;
    Ok(quote!(shape::word(deserializer, &[#(#names),*]).map(|n| [#(Self::#variants),*][n])))
}

fn is_option(ty: &Type) -> bool {
    matches!(ty, Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == "Option"))
}

/// The contents of `#[serde(…)]`.
struct Options(Vec<(&'static str, Option<String>)>);

impl Options {
    fn of(attributes: &[Attribute], known: &[&'static str]) -> Result<Self> {
        let mut options = Vec::new();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("serde")) {
            attribute.parse_nested_meta(|meta| {
                let text = meta.value().ok().map(|value| value.parse::<LitStr>()).transpose()?;
                let key = known
                    .iter()
                    .find(|key| meta.path.is_ident(key) && (**key != "default" || text.is_none()));
                let key = key.ok_or_else(|| meta.error("FromJson lacks this; derive serde's Deserialize"))?;
                options.push((*key, text.map(|text| text.value())));
                Ok(())
            })?;
        }
        Ok(Self(options))
    }

    fn has(&self, key: &str) -> bool {
        self.0.iter().any(|option| option.0 == key)
    }

    fn text(&self, key: &str) -> Option<String> {
        self.0.iter().find(|option| option.0 == key)?.1.clone()
    }

    /// What JSON calls the field or variant that has these options.
    fn name(&self, ident: &Ident, container: &Self) -> Result<String> {
        let name = ident.to_string().replace("r#", "");
        Ok(match (self.text("rename"), container.text("rename_all").as_deref()) {
            (Some(name), _) => name,
            (_, None) => name,
            (_, Some("lowercase")) => name.to_ascii_lowercase(),
            (_, Some("camelCase")) => camel_case(&name),
            (_, Some("snake_case")) => snake_case(&name),
            (_, Some(other)) => return Err(Error::new_spanned(ident, format!("FromJson lacks {other}"))),
        })
    }
}

fn camel_case(name: &str) -> String {
    let words = name.split('_').filter(|word| !word.is_empty());
    let joined: String = words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
    joined[..1].to_ascii_lowercase() + &joined[1..]
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for c in name.chars() {
        if c.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
    }
    snake
}

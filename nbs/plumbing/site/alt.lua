-- Quarto turns the text of ![text](picture.png) into a caption, and leaves the picture with no alt text.
function Image(image)
  if not image.attributes["fig-alt"] and #image.caption > 0 then
    image.attributes["fig-alt"] = pandoc.utils.stringify(image.caption)
  end
  return image
end
